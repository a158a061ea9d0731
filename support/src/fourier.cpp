#include "gantry/support/fourier.hpp"

#include <fmt/core.h>

#include "gantry/support/operands.hpp"

namespace gantry::support {
namespace {

constexpr std::uint64_t kLongestTransform = (std::uint64_t{1} << 31) - 1;

void check_fourier_types(const Operand& out, const Operand& in) {
  for (const Operand* operand : {&in, &out}) {
    operand->require_dtype({GANTRY_DTYPE_FLOAT32, GANTRY_DTYPE_FLOAT64, GANTRY_DTYPE_COMPLEX64,
                            GANTRY_DTYPE_COMPLEX128});
  }
  if (!is_complex(in.dtype) && !is_complex(out.dtype)) {
    out.refuse("and 'in' are both real, but a spectrum is complex");
  }
  if (scalar_of(in.dtype) != scalar_of(out.dtype)) {
    out.refuse(fmt::format("is {} and 'in' is {}, but they must have the same precision",
                           name_of(out.dtype), name_of(in.dtype)));
  }
}

// The length of `operand`'s lines, where it has the shape of `model` on the other axes.
std::uint64_t line_length(const Operand& operand, const Operand& model, const AxisSplit& split) {
  const std::uint64_t lines = split.outer * split.inner;
  Shape expected = model.shape;
  if (expected.empty()) return 1;
  if (operand.rank() == model.rank()) {
    expected[split.axis] = operand.shape[split.axis];
  } else if (lines != 0) {
    expected[split.axis] = operand.count() / lines;
  }
  operand.require_shape(expected);
  return expected[split.axis];
}

}  // namespace

sdk::OperationDescription FourierProblem::describe() {
  using sdk::Option;
  return {.name = "fft",
          .help = "Fourier transforms of any length along one axis; either operand may be real",
          .operands = {"out", "in"},
          .options = {Option::boolean("inverse", false, "Use exp(+2 pi i n k / N)"),
                      Option::boolean("normalize", false, "Divide the results by the length"),
                      axis_option("The axis to transform")},
          .works_in_place = true};
}

FourierProblem FourierProblem::of(const sdk::OperationRequest& request) {
  const auto [out, in] = operands_of(request, {"out", "in"});
  check_fourier_types(out, in);
  const Operand& model = out.rank() > in.rank() ? out : in;
  const AxisSplit split = model.split(request.options.integer("axis"));
  const std::uint64_t in_length = line_length(in, model, split);
  const std::uint64_t out_length = line_length(out, model, split);

  const bool has_real_side = !is_complex(in.dtype) || !is_complex(out.dtype);
  const Operand& signal = is_complex(out.dtype) ? in : out;
  const Operand& spectrum = is_complex(out.dtype) ? out : in;
  const std::uint64_t length = is_complex(out.dtype) ? in_length : out_length;
  const std::uint64_t bins = is_complex(out.dtype) ? out_length : in_length;
  const bool may_be_half = has_real_side && length > 2;
  const bool is_half = may_be_half && bins == length / 2 + 1;
  if (bins != length && !is_half) {
    spectrum.refuse(fmt::format("has {} on axis {} and '{}' has {}, so it must have {}{}", bins,
                                split.axis, signal.name, length,
                                may_be_half ? fmt::format("{} or ", length / 2 + 1) : "", length));
  }
  if (length > kLongestTransform) {
    signal.refuse(fmt::format("has {} on axis {}, and the limit is {}", length, split.axis,
                              kLongestTransform));
  }
  return {.real_type = scalar_of(in.dtype),
          .has_real_input = !is_complex(in.dtype),
          .has_real_output = !is_complex(out.dtype),
          .is_inverse = request.options.boolean("inverse"),
          .normalizes = request.options.boolean("normalize"),
          .outer = split.outer,
          .inner = split.inner,
          .length = length,
          .in_length = in_length,
          .out_length = out_length};
}

}  // namespace gantry::support
