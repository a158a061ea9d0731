#include "gantry/support/operands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>

namespace gantry::support {

std::uint64_t product(std::span<const std::uint64_t> sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), std::uint64_t{1}, std::multiplies{});
}

std::string shape_text(std::span<const std::uint64_t> shape) {
  return fmt::format("[{}]", fmt::join(shape, ", "));
}

AxisSplit Operand::split(std::int64_t axis) const {
  const std::int64_t axes = std::max<std::int64_t>(std::ssize(shape), 1);
  if (axis < -axes || axis >= axes) {
    refuse(fmt::format("has the shape {}, so it has no axis {}", shape_text(shape), axis));
  }
  if (shape.empty()) return {0, 1, 1, 1};
  const auto at = static_cast<std::size_t>(axis < 0 ? axis + axes : axis);
  const std::span sizes(shape);
  return {at, product(sizes.first(at)), sizes[at], product(sizes.subspan(at + 1))};
}

void Operand::require_typed() const {
  if (dtype == GANTRY_DTYPE_NONE) refuse("is untyped, but must have a dtype");
}

void Operand::require_dtype(std::initializer_list<gantry_dtype> allowed) const {
  if (std::ranges::count(allowed, dtype) > 0) return;
  std::vector<std::string_view> names;
  for (const gantry_dtype one : allowed) names.push_back(name_of(one));
  refuse(fmt::format("is {}, but must be {}{}", name_of(dtype), names.size() > 1 ? "one of " : "",
                     fmt::join(names, ", ")));
}

void Operand::require_dtype_of(const Operand& other) const {
  if (dtype == other.dtype) return;
  refuse(fmt::format("is {}, but must be {}, as '{}' is", name_of(dtype), name_of(other.dtype),
                     other.name));
}

void Operand::require_rank_at_least(std::size_t minimum) const {
  if (rank() >= minimum) return;
  refuse(fmt::format("has the shape {}, but must have at least {} {}", shape_text(shape), minimum,
                     minimum == 1 ? "axis" : "axes"));
}

void Operand::require_shape(const Shape& expected) const {
  // Sizes beside a zero may be of any magnitude, so their product could wrap round to the count.
  const bool is_possible =
      std::accumulate(expected.begin(), expected.end(), 1.0, std::multiplies{}) < 0x1p63;
  if (shape == expected || (rank() == 1 && is_possible && count() == product(expected))) return;
  refuse(
      fmt::format("has the shape {}, but must have {}", shape_text(shape), shape_text(expected)));
}

void Operand::refuse(std::string_view complaint) const {
  throw Error(GANTRY_ERROR_INVALID_ARGUMENT, fmt::format("'{}' {}", name, complaint));
}

sdk::Option axis_option(const char* help) {
  using Limits = std::numeric_limits<std::int32_t>;
  return sdk::Option::integer("axis", -1, Limits::min(), Limits::max(), help);
}

}  // namespace gantry::support
