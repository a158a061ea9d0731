#include "core_builtins.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "gantry/ir/testing/interpreter.hpp"

namespace gantry::ir::testing {
namespace {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

template <typename Real, typename Word>
std::uint64_t float_builtin(std::string_view name, std::span<const std::uint64_t> bits) {
  const auto operand = [&](int index) {
    return std::bit_cast<Real>(static_cast<Word>(bits[index]));
  };
  const Real x = operand(0);
  const Real y = operand(bits.size() > 1 ? 1 : 0);
  return std::bit_cast<Word>(name == "fma"        ? std::fma(x, y, operand(2))
                             : name == "fabs"     ? std::fabs(x)
                             : name == "sqrt"     ? std::sqrt(x)
                             : name == "copysign" ? std::copysign(x, y)
                             : name == "floor"    ? std::floor(x)
                             : name == "ceil"     ? std::ceil(x)
                             : name == "trunc"    ? std::trunc(x)
                             : name == "rint"     ? std::rint(x)
                             : name == "fmin"     ? std::fmin(x, y)
                                                  : std::fmax(x, y));
}

}  // namespace

std::uint64_t core_builtin(std::string_view full_name, Type type,
                           std::span<const std::uint64_t> bits) {
  const std::string_view name = full_name.substr(0, full_name.find('.'));
  const unsigned width = bit_width(type);
  if (type == Type::F32) return float_builtin<float, std::uint32_t>(name, bits);
  if (type == Type::F64) return float_builtin<double, std::uint64_t>(name, bits);
  if (name == "clz") return std::countl_zero(bits[0]) - (64 - width);
  if (name == "popcount") return std::popcount(bits[0]);
  if (full_name.starts_with("mul_hi.u")) return Uint128{bits[0]} * bits[1] >> width;
  return as_unsigned(type, Int128{as_signed(type, bits[0])} * as_signed(type, bits[1]) >> width);
}

bool is_core_builtin(std::string_view name) {
  constexpr auto kForFloats = std::to_array<std::string_view>(
      {"sqrt", "fma", "fabs", "copysign", "floor", "ceil", "trunc", "rint", "fmin", "fmax"});
  constexpr auto kForIntegers =
      std::to_array<std::string_view>({"clz.u32", "clz.u64", "popcount.u32", "popcount.u64",
                                       "mul_hi.i32", "mul_hi.u32", "mul_hi.i64", "mul_hi.u64"});
  return std::ranges::count(kForFloats, name.substr(0, name.find('.'))) != 0 ||
         std::ranges::count(kForIntegers, name) != 0;
}

}  // namespace gantry::ir::testing
