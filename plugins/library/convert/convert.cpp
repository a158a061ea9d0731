// convert: changes an array's dtype, with a scale and an offset.
#include <array>

#include "operations.hpp"
#include "program.hpp"

namespace gantry::embedded {
std::string_view convert_cl();
}  // namespace gantry::embedded

namespace gantry::library {
namespace {

using support::is_complex;
using support::is_float;

// In the order of the options' choices.
enum class ComplexPart { Whole, Real, Imaginary, Magnitude };
constexpr std::array kPartMacros{"WHOLE", "REAL_PART", "IMAGINARY_PART", "MAGNITUDE"};
constexpr std::array kRoundingFunctions{"rint", "trunc", "floor", "ceil"};

// The type of the real numbers in which a conversion is worked.
gantry_dtype working_type(gantry_dtype out, gantry_dtype in, bool is_scaled,
                          const gantry_device_info& device) {
  if (scalar_of(in) == GANTRY_DTYPE_FLOAT64 || scalar_of(out) == GANTRY_DTYPE_FLOAT64) {
    return GANTRY_DTYPE_FLOAT64;
  }
  const auto is_inexact = [](gantry_dtype dtype) { return is_float(scalar_of(dtype)); };
  if (is_inexact(in) || is_inexact(out)) return GANTRY_DTYPE_FLOAT32;
  if (!is_scaled) return in;
  const bool outgrows_float = size_of(in) > 2 || size_of(out) > 2;
  return outgrows_float && has_fp64(device) ? GANTRY_DTYPE_FLOAT64 : GANTRY_DTYPE_FLOAT32;
}

void check_part(const Operand& out, const Operand& in, ComplexPart part) {
  if (part != ComplexPart::Whole && !is_complex(in.dtype)) {
    in.refuse("is not complex, so the option 'part' does not apply");
  }
  const bool takes_complex = is_complex(out.dtype) || out.dtype == GANTRY_DTYPE_BOOL;
  if (part == ComplexPart::Whole && is_complex(in.dtype) && !takes_complex) {
    in.refuse("is complex and 'out' is not: set 'part' to real, imaginary or magnitude");
  }
}

struct Convert {
  sdk::OperationDescription describe() const {
    using sdk::Option;
    return {.name = "convert",
            .help = "out = in * scale + offset, in the dtype of out",
            .operands = {"out", "in"},
            .options = {Option::real("scale", "1", "Multiplies each value"),
                        Option::real("offset", "0", "Is added after the scale"),
                        Option::choice("round", {"nearest", "zero", "down", "up"},
                                       "How a fraction becomes an integer; ties go to even"),
                        Option::boolean("saturate", true,
                                        "Clamp to an integer's range, rather than wrap round"),
                        Option::choice("part", {"whole", "real", "imaginary", "magnitude"},
                                       "What to take of a complex input")},
            .works_in_place = true};
  }

  void answer(const sdk::OperationRequest& request, sdk::Answer answer) const {
    const auto [out, in] = operands_of(request, {"out", "in"});
    const sdk::Options& options = request.options;
    const auto part = options.choice<ComplexPart>("part");
    in.require_typed();
    out.require_typed();
    if (in.rank() != 1 || in.count() != out.count()) out.require_shape(in.shape);
    check_part(out, in, part);

    const double scale = options.real("scale");
    const double offset = options.real("offset");
    const bool is_scaled = scale != 1 || offset != 0;
    const gantry_dtype work = working_type(out.dtype, in.dtype, is_scaled, request.device);
    const gantry_dtype real = is_float(work) ? work : GANTRY_DTYPE_FLOAT32;
    const bool stays_complex = is_complex(in.dtype) && part == ComplexPart::Whole;

    Program(request, answer, embedded::convert_cl())
        .define_type("In", in.dtype)
        .define_type("Out", out.dtype)
        .define_type("Real", real)
        .define("Work", std::string(type_name(work)) + (stays_complex ? "2" : ""))
        .define("PART", kPartMacros.at(static_cast<std::size_t>(part)))
        .define("ROUND", is_float(work) ? kRoundingFunctions.at(options.integer("round")) : "")
        .define("IS_SCALED", is_scaled)
        .define("SATURATES", options.boolean("saturate"))
        .define("IN_IS_BOOL", in.dtype == GANTRY_DTYPE_BOOL)
        .define("IN_IS_HALF", in.dtype == GANTRY_DTYPE_FLOAT16)
        .define("WORK_IS_INTEGER", !is_float(work))
        .define("WORK_IS_COMPLEX", stays_complex)
        .define("OUT_IS_BOOL", out.dtype == GANTRY_DTYPE_BOOL)
        .define("OUT_IS_HALF", out.dtype == GANTRY_DTYPE_FLOAT16)
        .define("OUT_IS_INTEGER", is_integer(out.dtype))
        .define("OUT_IS_COMPLEX", is_complex(out.dtype))
        .launch("convert", {.global = {in.count()}},
                {out, in, Real{scale, real}, Real{offset, real}});
  }
};

}  // namespace

void add_convert(const sdk::Registrar& registrar) { registrar.add_operation<Convert>(); }

}  // namespace gantry::library
