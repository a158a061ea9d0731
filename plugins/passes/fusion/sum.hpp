// Integers as sums of ids and other values, with the ranges that those take in one launch.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "gantry/ir/module.hpp"

namespace gantry::fusion {

// Holds any product of a coefficient and a 64-bit value.
__extension__ using Wide = __int128;

constexpr Wide magnitude(Wide number) { return number < 0 ? -number : number; }
// `divisor` is positive.
constexpr Wide floor_divide(Wide number, Wide divisor) {
  return (number / divisor) - (number % divisor < 0 ? 1 : 0);
}
constexpr Wide ceil_divide(Wide number, Wide divisor) { return -floor_divide(-number, divisor); }

// Both ends are included.
struct Interval {
  Wide low = 0;
  Wide high = 0;

  Wide count() const { return std::max<Wide>(high - low + 1, 0); }
  bool contains(Interval other) const { return low <= other.low && other.high <= high; }
  Interval operator&(Interval other) const {
    return {std::max(low, other.low), std::min(high, other.high)};
  }
  // The smallest that holds both.
  Interval operator|(Interval other) const {
    return {std::min(low, other.low), std::max(high, other.high)};
  }
  Interval operator+(Interval other) const { return {low + other.low, high + other.high}; }
  Interval operator*(Wide factor) const {
    return factor < 0 ? Interval{high * factor, low * factor}
                      : Interval{low * factor, high * factor};
  }

  bool operator==(const Interval&) const = default;
};

Interval signed_range(ir::Type type);

struct Symbol {
  enum class Kind : std::uint8_t {
    GlobalId,  // For these three, `index` is the axis.
    LocalId,
    GroupId,
    Trip,   // Takes every number of its range once, as the loop of counter `index` runs.
    Value,  // Value `index` of the kernel, read as signed.
  };

  bool is_id() const { return kind <= Kind::GroupId; }
  static Symbol of(ir::Value value) { return {Kind::Value, static_cast<std::uint32_t>(value)}; }

  Kind kind = Kind::Value;
  std::uint32_t index = 0;

  auto operator<=>(const Symbol&) const = default;
};

// The numbers that an id takes. Local and group ids need a range with a local size.
Interval ids_of(Symbol id, const gantry_range& range);

struct Term {
  Symbol symbol;
  Wide coefficient = 1;
  Interval range;  // Of the symbol.

  bool operator==(const Term& other) const {
    return symbol == other.symbol && coefficient == other.coefficient;
  }
};

inline bool is_global_id(const Term& term) { return term.symbol.kind == Symbol::Kind::GlobalId; }

// The parameters, one bit each, whose present values a finding rests on.
using Basis = std::uint64_t;

struct Sum {
  static Sum of(Wide number, Basis basis = 0) { return {.constant = number, .basis = basis}; }
  static Sum of(Symbol symbol, Interval range, Basis basis = 0);

  Sum operator+(const Sum& other) const;
  Sum operator+(Wide number) const { return *this + of(number); }
  Sum operator*(Wide factor) const;
  Sum operator-(const Sum& other) const { return *this + other * -1; }

  bool is_constant() const { return terms.empty(); }
  const Term* find(Symbol symbol) const;
  Interval range() const;
  // The largest number that divides `start` and every coefficient.
  Wide common_factor(Wide start = 0) const;
  // Only the terms for which `keep` holds, and no constant.
  template <typename Keep>
  Sum part(Keep keep) const {
    Sum kept{.terms = terms, .basis = basis};
    std::erase_if(kept.terms, [&](const Term& term) { return !keep(term); });
    return kept;
  }
  // `divisor` divides every coefficient. The constant is rounded down.
  Sum divided(Wide divisor) const;

  bool operator==(const Sum& other) const {
    return constant == other.constant && terms == other.terms;
  }

  std::vector<Term> terms;  // In the order of their symbols. No coefficient is zero.
  Wide constant = 0;
  Basis basis = 0;
};

// Conditions that all hold, each of which keeps a sum within an interval.
class Guards {
 public:
  struct Guard {
    Sum sum;  // Has no constant and no common factor, and its first coefficient is positive.
    Interval range;
  };

  // `sum` is not constant.
  void add(const Sum& sum, Interval range);
  void add(const Guards& others);
  // They hold only while these parameters keep their values too.
  void rest_on(Basis basis);

  Interval range_of(const Sum& sum) const;
  // `range` is the symbol's where nothing guards it.
  Interval range_of(Symbol symbol, Interval range) const;
  bool imply(const Guards& others) const;
  // Those that name nothing but ids and the symbols of `sum`.
  Guards about(const Sum& sum) const;
  bool name(Symbol symbol) const;
  Basis basis() const;
  const std::vector<Guard>& all() const { return guards_; }

 private:
  std::vector<Guard> guards_;
};

struct Division {
  Sum quotient;
  Sum remainder;
};

// Divides, rounding down, if the terms that `divisor` does not divide stay within one multiple.
std::optional<Division> divide_by_terms(const Sum& sum, Wide divisor, const Guards& guards = {});

}  // namespace gantry::fusion
