// An operation's operands, and the checks that its versions share.
// A failed check throws GANTRY_ERROR_INVALID_ARGUMENT with the operand's name.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gantry/names.hpp"
#include "gantry/sdk/operation.hpp"

namespace gantry::support {

using Shape = std::vector<std::uint64_t>;  // Rows first.

constexpr bool is_signed_integer(gantry_dtype dtype) {
  return is_integer(dtype) && (dtype - GANTRY_DTYPE_INT8) % 2 == 0;
}
constexpr bool is_float(gantry_dtype dtype) {
  return dtype >= GANTRY_DTYPE_FLOAT16 && dtype <= GANTRY_DTYPE_FLOAT64;
}
constexpr bool is_complex(gantry_dtype dtype) { return scalar_of(dtype) != dtype; }

std::uint64_t product(std::span<const std::uint64_t> sizes);
std::string shape_text(std::span<const std::uint64_t> shape);  // "[2, 3]".

// An array seen as [outer, length, inner], where `length` is one of its axes.
struct AxisSplit {
  std::size_t axis;
  std::uint64_t outer;
  std::uint64_t length;
  std::uint64_t inner;
};

struct Operand {
  std::size_t rank() const { return shape.size(); }
  std::uint64_t count() const { return product(shape); }

  // A negative `axis` counts from the end. An array with no axes has one of length 1.
  AxisSplit split(std::int64_t axis) const;

  void require_typed() const;
  void require_dtype(std::initializer_list<gantry_dtype> allowed) const;
  void require_dtype_of(const Operand& other) const;
  void require_rank_at_least(std::size_t minimum) const;
  // A buffer that was given with no shape, and so has one axis, need only have as many elements.
  void require_shape(const Shape& expected) const;
  // Throws "'<name>' <complaint>".
  [[noreturn]] void refuse(std::string_view complaint) const;

  const char* name;
  std::int32_t buffer;  // Its position among the operands.
  gantry_dtype dtype;
  Shape shape;
};

// As in `const auto [out, in] = operands_of(request, {"out", "in"})`.
template <std::size_t N>
std::array<Operand, N> operands_of(const sdk::OperationRequest& request,
                                   const char* const (&names)[N]) {
  std::array<Operand, N> operands;
  for (std::size_t i = 0; i < N; ++i) {
    const auto& [dtype, rank, shape] = request.operands[i];
    operands[i] = {names[i], static_cast<std::int32_t>(i), dtype, Shape(shape, shape + rank)};
  }
  return operands;
}

// The option `axis`, for Operand::split. Its default is the last axis.
sdk::Option axis_option(const char* help);

}  // namespace gantry::support
