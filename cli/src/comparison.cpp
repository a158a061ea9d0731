#include "comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "gantry/dtype.hpp"
#include "gantry/support/operands.hpp"
#include "gantry/support/scalar_type.hpp"

namespace gantry::cli {
namespace {

constexpr std::size_t kDifferencesShown = 5;

// Holds any integer or float exactly.
using Real = long double;

template <typename T>
Real read_as(const std::byte* bytes) {
  T value{};
  std::memcpy(&value, bytes, sizeof value);
  return static_cast<Real>(value);
}

struct Scalar {
  Real (*read)(const std::byte*);
  // Built-ins may be a few units in the last place apart, and a chain of steps adds those up.
  Real relative_tolerance = 0;
  int digits = std::numeric_limits<Real>::max_digits10;
};

Scalar scalar_for(gantry_dtype dtype) {
  const auto read = support::with_scalar_type(dtype, []<typename T>(T) { return &read_as<T>; });
  switch (dtype) {
    case GANTRY_DTYPE_FLOAT16: return {read, 1e-2L, 5};
    case GANTRY_DTYPE_FLOAT32: return {read, 1e-3L, 9};
    case GANTRY_DTYPE_FLOAT64: return {read, 1e-10L, 17};
    default: return {read};
  }
}

// An array as real numbers, with a last axis for the two parts of complex ones.
class Numbers {
 public:
  explicit Numbers(const NdArray& array)
      : bytes_(array.bytes()),
        shape_(array.layout().shape),
        size_(size_of(scalar_of(array.layout().dtype))),
        scalar_(scalar_for(scalar_of(array.layout().dtype))) {
    if (support::is_complex(array.layout().dtype)) shape_.push_back(2);
  }

  std::size_t count() const { return bytes_.size() / size_; }
  Real operator[](std::size_t i) const { return scalar_.read(&bytes_[i * size_]); }
  std::string text(std::size_t i) const {
    return fmt::format("{:.{}g}", (*this)[i], scalar_.digits);
  }

  std::string place(std::size_t i) const {
    std::vector<std::uint64_t> indices(shape_.size());
    for (std::size_t axis = shape_.size(); axis-- > 0; i /= shape_[axis])
      indices[axis] = i % shape_[axis];
    return fmt::format("[{}]", fmt::join(indices, ", "));
  }

  bool are_narrow_integers() const { return size_ <= 2 && scalar_.relative_tolerance == 0; }
  Real relative_tolerance() const { return scalar_.relative_tolerance; }
  Real typical_size() const {
    Real sum = 0;
    for (std::size_t i = 0; i < count(); ++i)
      sum += std::isfinite((*this)[i]) ? std::abs((*this)[i]) : 0;
    return sum / static_cast<Real>(count());
  }

 private:
  std::span<const std::byte> bytes_;
  std::vector<std::uint64_t> shape_;
  std::size_t size_;
  Scalar scalar_;
};

Real distance_between(Real a, Real b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  return std::isfinite(a) && std::isfinite(b) ? std::abs(a - b)
                                              : std::numeric_limits<Real>::infinity();
}

// Pixels and samples are mostly rounded from floats, so now and then one falls on the other side.
Real rounding_slack(const Numbers& got, const Numbers& wanted) {
  if (!wanted.are_narrow_integers()) return 0;
  std::size_t differing = 0;
  for (std::size_t i = 0; i < wanted.count(); ++i) differing += got[i] != wanted[i] ? 1 : 0;
  return differing <= wanted.count() / 1000 ? 1 : 0;
}

}  // namespace

Comparison compare(const NdArray& actual, const NdArray& expected,
                   std::optional<double> tolerance) {
  if (std::ranges::equal(actual.bytes(), expected.bytes())) return {.is_identical = true};
  const Numbers got(actual);
  const Numbers wanted(expected);
  const Real typical = wanted.typical_size();
  const Real slack = tolerance ? 0 : rounding_slack(got, wanted);
  Comparison comparison;
  Real largest = 0;
  std::size_t beyond = 0;
  for (std::size_t i = 0; i < wanted.count(); ++i) {
    const Real distance = distance_between(got[i], wanted[i]);
    const Real size = std::isfinite(wanted[i]) ? std::max(std::abs(wanted[i]), typical) : 0;
    largest = std::max(largest, distance);
    if (distance <= (tolerance ? *tolerance : slack + (wanted.relative_tolerance() * size)))
      continue;
    if (++beyond > kDifferencesShown) continue;
    comparison.first_differences.push_back(
        fmt::format("{} is {}, not {}", wanted.place(i), got.text(i), wanted.text(i)));
  }
  comparison.summary = beyond == 0 ? fmt::format("within {:.3g}", largest)
                                   : fmt::format("{} of {} values differ, by up to {:.3g}", beyond,
                                                 wanted.count(), largest);
  return comparison;
}

}  // namespace gantry::cli
