// reduce: sums, minima and maxima. Chunks are reduced, and then their totals, until one is left.
#include "reduce/reduce.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>

#include "operations.hpp"

namespace gantry::embedded {
std::string_view reduce_cl();
}  // namespace gantry::embedded

namespace gantry::library {
namespace {

using support::is_complex;
using support::is_float;
using support::is_signed_integer;

// Whether a sum of `in` may be made as `out`, which must not lose any one value's sign or size.
bool holds_sums(gantry_dtype out, gantry_dtype in) {
  if (is_complex(in) || is_float(in)) {
    return is_complex(out) == is_complex(in) && is_float(scalar_of(out)) &&
           size_of(out) >= size_of(in);
  }
  if (!is_integer(out)) return out == GANTRY_DTYPE_FLOAT32 || out == GANTRY_DTYPE_FLOAT64;
  if (out == in || in == GANTRY_DTYPE_BOOL) return true;
  return size_of(out) > size_of(in) && (is_signed_integer(out) || !is_signed_integer(in));
}

std::uint64_t highest_integer(gantry_dtype dtype) {
  return UINT64_MAX >> (64 - 8 * size_of(dtype) + (is_signed_integer(dtype) ? 1 : 0));
}

// The lowest or the highest value of a dtype, in OpenCL C.
std::string extreme_of(gantry_dtype dtype, bool is_highest) {
  if (is_float(dtype)) return is_highest ? "INFINITY" : "(-INFINITY)";
  if (dtype == GANTRY_DTYPE_BOOL) return is_highest ? "1" : "0";
  if (!is_signed_integer(dtype)) return is_highest ? fmt::format("({})-1", type_name(dtype)) : "0";
  const std::uint64_t highest = highest_integer(dtype);
  return is_highest ? std::to_string(highest) : fmt::format("(-{} - 1)", highest);
}

// The axes that `out` keeps with a size of 1, as one, if they are neighbours.
std::optional<AxisSplit> kept_axes(const Operand& out, const Operand& in) {
  if (out.rank() != in.rank() || out.shape == in.shape) return std::nullopt;
  const auto begin = std::ranges::mismatch(in.shape, out.shape).in1;
  const auto end = std::mismatch(in.shape.rbegin(), in.shape.rend(), out.shape.rbegin()).first;
  const auto first = static_cast<std::size_t>(begin - in.shape.begin());
  const AxisSplit split{first, support::product({in.shape.begin(), begin}),
                        support::product({begin, end.base()}),
                        support::product({end.base(), in.shape.end()})};
  const auto kept = std::span(out.shape).subspan(first, end.base() - begin);
  return support::product(kept) == 1 ? std::optional(split) : std::nullopt;
}

// Unless an axis other than the default is named, the output's shape may say what to reduce.
AxisSplit axes_to_reduce(const Operand& out, const Operand& in, std::int64_t axis) {
  if (axis == -1) {
    if (out.count() == 1) return {0, 1, in.count(), 1};
    if (const auto kept = kept_axes(out, in)) return *kept;
  }
  const AxisSplit split = in.split(axis);
  Shape expected = in.rank() == 0 ? Shape{1} : in.shape;
  expected[split.axis] = 1;
  if (out.rank() != expected.size()) {
    expected.erase(expected.begin() + static_cast<std::ptrdiff_t>(split.axis));
  }
  out.require_shape(expected);
  return split;
}

// A work-item adds no more than `most` values in turn, which bounds the error of a sum.
Cutting cutting_of_reductions(const gantry_device_info& device) {
  if (has_few_cores(device)) return {.uncut = 64, .least = 64, .most = 64, .groups_per_unit = 1};
  return {.uncut = 4, .least = 1, .most = 16, .groups_per_unit = 16};
}

struct Reduce {
  sdk::OperationDescription describe() const {
    return {.name = "reduce",
            .help =
                "The sum, minimum or maximum along an axis, or of everything if out has one "
                "element",
            .operands = {"out", "in"},
            .options = {Combination::option(), support::axis_option("The axis to reduce")}};
  }

  void answer(const sdk::OperationRequest& request, sdk::Answer answer) const {
    const auto [out, in] = operands_of(request, {"out", "in"});
    const auto combination = Combination::of(request.options, out, in);
    const AxisSplit shape = axes_to_reduce(out, in, request.options.integer("axis"));
    if (shape.length == 0 && combination.kind != Combination::Sum) {
      in.refuse(fmt::format("has the shape {}, and there is no {} of no values",
                            support::shape_text(in.shape),
                            combination.kind == Combination::Min ? "minimum" : "maximum"));
    }
    if (out.count() == 0) return;
    Reducer{request, answer, combination}.reduce(out, in, as_real_numbers(shape, in.dtype));
  }
};

}  // namespace

sdk::Option Combination::option() {
  return sdk::Option::choice("combine", {"sum", "min", "max"}, "What to make of the values");
}

Combination Combination::of(const sdk::Options& options, const Operand& out, const Operand& in) {
  const auto kind = options.choice<Kind>("combine");
  in.require_typed();
  if (kind != Sum) {
    require_ordered(in);
    out.require_dtype_of(in);
  } else if (!holds_sums(out.dtype, in.dtype)) {
    out.refuse(
        fmt::format("is {}, which cannot hold sums of {}", name_of(out.dtype), name_of(in.dtype)));
  }
  return {kind, scalar_of(out.dtype)};
}

gantry_dtype Combination::total_type() const {
  const bool is_wide = size_of(result) == 8;
  if (is_float(result)) return is_wide ? GANTRY_DTYPE_FLOAT64 : GANTRY_DTYPE_FLOAT32;
  // Only unsigned sums may wrap.
  if (kind != Sum && is_signed_integer(result)) {
    return is_wide ? GANTRY_DTYPE_INT64 : GANTRY_DTYPE_INT32;
  }
  return is_wide ? GANTRY_DTYPE_UINT64 : GANTRY_DTYPE_UINT32;
}

void Combination::define_in(Program& program) const {
  program.define_type("Total", total_type())
      .define("COMBINE", std::array{"SUM", "MIN", "MAX"}.at(kind))
      .define("IDENTITY", kind == Sum ? "0" : extreme_of(result, kind == Min));
}

void require_ordered(const Operand& operand) {
  operand.require_typed();
  if (is_complex(operand.dtype)) operand.refuse("is complex, so its values have no order");
}

void require_room(const Operand& operand, std::uint64_t largest, std::string_view what) {
  if (is_integer(operand.dtype) && largest <= highest_integer(operand.dtype)) return;
  operand.refuse(fmt::format("is {}, but must be of integers that can hold {} of {}",
                             name_of(operand.dtype), what, largest));
}

AxisSplit as_real_numbers(AxisSplit shape, gantry_dtype dtype) {
  if (is_complex(dtype)) shape.inner *= 2;
  return shape;
}

Program Reducer::program(std::string_view source, TypedMemory out, TypedMemory in,
                         const Walk& walk) const {
  Program program(request, answer,
                  fmt::format("{}{}{}", embedded::tiles_cl(), embedded::teams_cl(), source));
  program.define_type("In", in.dtype).define_type("Out", out.dtype);
  combination.define_in(program);
  walk.define_in(program);
  return program;
}

void Reducer::launch(TypedMemory out, TypedMemory in, const Walk& walk) const {
  const bool is_narrow = !is_float(in.dtype) && size_of(in.dtype) < 4;
  program(embedded::reduce_cl(), out, in, walk)
      .define("Partial", is_narrow ? "int" : "Total")
      .launch("reduce", walk.range(), {out.memory, in.memory, walk.layout()});
}

TypedMemory Reducer::reduce_chunks(TypedMemory in, const Walk& walk) const {
  const gantry_dtype dtype = combination.total_type();
  const std::uint64_t count = walk.shape.outer * walk.chunks() * walk.shape.inner;
  const TypedMemory totals(Memory(answer.temporary(count * size_of(dtype))), dtype);
  launch(totals, in, walk);
  return totals;
}

void Reducer::reduce(TypedMemory out, TypedMemory in, AxisSplit shape) const {
  while (true) {
    Walk walk = Walk::for_reading(request.device, shape, size_of(in.dtype));
    walk.cut(request.device, cutting_of_reductions(request.device));
    if (walk.chunks() == 1) return launch(out, in, walk);
    in = reduce_chunks(in, walk);
    shape = walk.shape_of_chunks();
  }
}

void add_reduce(const sdk::Registrar& registrar) { registrar.add_operation<Reduce>(); }

}  // namespace gantry::library
