// A job's numbers, which have no type until they meet a parameter or a buffer.
#ifndef GANTRY_JOBS_SCALAR_HPP
#define GANTRY_JOBS_SCALAR_HPP

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "gantry/launch.hpp"

namespace gantry::jobs {

// What 5/2 is: 2 where an integer is wanted, and 2.5 elsewhere.
enum class Division { Whole, Real };

Division division_for(gantry_dtype dtype);

// Any int64, uint64 or double, exactly. Failures are errors with no place.
class Scalar {
 public:
  explicit Scalar(std::int64_t value) : value_(Integer{value}) {}
  explicit Scalar(std::uint64_t value) : value_(Integer{value}) {}
  explicit Scalar(double value);
  static Scalar from(const Number& number);

  // Such as "7", "0xff", "1e-3", "2.5f", ".inf" or "true".
  static std::optional<Scalar> parse(std::string_view text);

  // `operation` is one of + - * /. Fails on overflow and on division by zero.
  Scalar apply(char operation, const Scalar& right, Division division) const;

  // Both fail if the number does not fit. `dtype` is not complex.
  std::uint64_t to_size() const;
  void store(gantry_dtype dtype, std::byte* to) const;

  Number to_number(gantry_dtype dtype) const;  // For a parameter of that type.
  std::string to_string() const;               // parse gives the number back.
  std::string to_real_string() const;          // "2.0" where to_string gives "2".
  bool operator==(const Scalar& other) const;  // A NaN equals itself, and -0.0 is not 0.

 private:
  using Integer = __int128_t;

  double to_real() const;
  Scalar apply_whole(char operation, const Scalar& right) const;

  std::variant<Integer, double> value_;
};

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_SCALAR_HPP
