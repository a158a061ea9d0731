// convolve: filters images with a matrix of weights.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

#include "operations.hpp"
#include "program.hpp"

namespace gantry::embedded {
std::string_view convolve_cl();
}  // namespace gantry::embedded

namespace gantry::library {
namespace convolve {
namespace {

// In the order of the option's choices.
enum class Border { Constant, Nearest, Reflect, Mirror, Wrap, Valid };
constexpr std::array kBorderFunctions{"nearest", "nearest", "reflect", "mirror", "wrap", "nearest"};

// Along one axis, result i is made of the pixels from i - before.
struct Extent {
  Extent(std::uint64_t pixels, std::uint64_t weights, Border border, bool flips)
      : size(pixels), taps(weights), before(flips ? (taps - 1) / 2 : taps / 2) {
    if (border != Border::Valid) return;
    before = 0;
    results = inner_results();
  }

  // Those that need no pixel outside.
  std::uint64_t inner_results() const { return size >= taps ? size - taps + 1 : 0; }

  std::uint64_t size;
  std::uint64_t taps;
  std::uint64_t before;
  std::uint64_t results = size;
};

void check_operands(const Operand& out, const Operand& image, const Operand& weights,
                    bool has_channels) {
  for (const Operand* operand : {&out, &image, &weights}) {
    operand->require_dtype({GANTRY_DTYPE_INT8, GANTRY_DTYPE_UINT8, GANTRY_DTYPE_INT16,
                            GANTRY_DTYPE_UINT16, GANTRY_DTYPE_INT32, GANTRY_DTYPE_INT64,
                            GANTRY_DTYPE_FLOAT16, GANTRY_DTYPE_FLOAT32, GANTRY_DTYPE_FLOAT64});
  }
  if (is_integer(image.dtype) && size_of(image.dtype) > 2) {
    image.refuse(fmt::format("is {}, which float32 cannot hold: convert it to a float first",
                             name_of(image.dtype)));
  }
  image.require_rank_at_least(has_channels ? 3 : 2);
  if (weights.rank() != 2 || weights.count() == 0) {
    weights.refuse(fmt::format("has the shape {}, but must have two axes, neither of them empty",
                               support::shape_text(weights.shape)));
  }
}

void define_types(Program& program, const Operand& out, const Operand& image,
                  const Operand& weights, gantry_dtype sum) {
  program.define_type("Out", out.dtype)
      .define_type("In", image.dtype)
      .define_type("Weight", weights.dtype)
      .define_type("Sum", sum)
      .define_store("STORE", out.dtype)
      .define_load("LOAD_IN", image.dtype)
      .define_load("LOAD_WEIGHT", weights.dtype)
      .define("NARROW", is_integer(out.dtype) ? "ROUND_AND_SATURATE" : "");
}

// Returns how many rows a work-item makes.
std::uint64_t define_loops(Program& program, const Extent& across, const Extent& down) {
  const bool in_lanes = has_lanes(program.device());
  const bool is_large = down.taps > 9;
  // What the registers have room for.
  const std::uint64_t tallest_band = in_lanes ? 9 : 16;
  const std::uint64_t most_rows = in_lanes ? 4 : is_large ? 16 : 8;
  const std::uint64_t most_unrolled_taps = in_lanes || is_large ? 3 : 7;
  const std::uint64_t rows = down.results >= most_rows ? most_rows : 1;
  const std::uint64_t band = down.taps <= tallest_band ? down.taps : std::bit_floor(tallest_band);
  program.define("ROWS", rows)
      .define("BAND", band)
      .define("LAST_BAND", down.taps % band)
      .define("IS_ONE_BAND", band == down.taps)
      .define("TAPS", across.taps <= most_unrolled_taps ? across.taps : 0);
  return rows;
}

struct Convolve {
  static sdk::OperationDescription describe() {
    using sdk::Option;
    return {
        .name = "convolve",
        .help = "Convolves the last two axes of image with a matrix of weights",
        .operands = {"out", "image", "weights"},
        .options = {
            Option::boolean("flip", true,
                            "Mirror the weights on both axes; false gives a correlation"),
            Option::choice("border", {"constant", "nearest", "reflect", "mirror", "wrap", "valid"},
                           "What lies outside the image; valid makes only the results that need "
                           "nothing there"),
            Option::real("border_value", "0", "The value of a constant border"),
            Option::boolean("channels_last", false,
                            "The last axis holds channels, which are filtered apart")}};
  }

  static void answer(const sdk::OperationRequest& request, sdk::Answer answer) {
    const auto [out, image, weights] = operands_of(request, {"out", "image", "weights"});
    const sdk::Options& options = request.options;
    const auto border = options.choice<Border>("border");
    const bool flips = options.boolean("flip");
    const bool has_channels = options.boolean("channels_last");
    check_operands(out, image, weights, has_channels);

    Shape shape = image.shape;
    const std::size_t y_axis = shape.size() - (has_channels ? 3 : 2);
    const std::uint64_t channels = has_channels ? shape.back() : 1;
    const Extent down(shape[y_axis], weights.shape[0], border, flips);
    const Extent across(shape[y_axis + 1], weights.shape[1], border, flips);
    shape[y_axis] = down.results;
    shape[y_axis + 1] = across.results;
    out.require_shape(shape);
    if (out.count() == 0) return;

    const bool is_double = image.dtype == GANTRY_DTYPE_FLOAT64 || out.dtype == GANTRY_DTYPE_FLOAT64;
    const gantry_dtype sum = is_double ? GANTRY_DTYPE_FLOAT64 : GANTRY_DTYPE_FLOAT32;
    Program program(request, answer, embedded::convolve_cl());
    define_types(program, out, image, weights, sum);
    const std::uint64_t rows = define_loops(program, across, down);
    program.define_index(2 * (image.count() + weights.count() * channels))
        .define("CHANNELS", channels)
        .define("FLIPS", flips)
        .define("BORDER", kBorderFunctions.at(static_cast<std::size_t>(border)))
        .define("IS_CONSTANT", border == Border::Constant);

    const auto launch = [&](bool does_middle, bool does_sides) {
      const std::uint64_t skipped = does_middle ? 0 : across.inner_results() * channels;
      Range range{.global = {across.results * channels - skipped, divide_up(down.results, rows),
                             image.split(static_cast<std::int64_t>(y_axis)).outer}};
      program.define("DOES_MIDDLE", does_middle)
          .define("DOES_SIDES", does_sides)
          .launch(
              "convolve", range,
              {out, image, weights, Index{across.results}, Index{down.results}, Index{across.size},
               Index{down.size}, Index{across.taps}, Index{down.taps}, Index{across.before},
               Index{down.before}, Index{skipped}, Real{options.real("border_value"), sum}});
    };
    // In lanes, one work-item at a side would hold up all its neighbours.
    if (!is_processor(request.device)) return launch(true, true);
    launch(true, false);
    launch(false, true);
  }
};

}  // namespace
}  // namespace convolve

void add_convolve(const sdk::Registrar& registrar) {
  registrar.add_operation<convolve::Convolve>();
}

}  // namespace gantry::library
