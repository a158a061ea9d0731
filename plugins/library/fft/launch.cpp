#include "fft/launch.hpp"

#include <fmt/core.h>

#include <array>

#include "fft/table.hpp"

namespace gantry::embedded {
std::string_view butterfly_cl();
std::string_view complex_cl();
std::string_view ends_cl();
std::string_view fft_cl();
}  // namespace gantry::embedded

namespace gantry::library::fft {
namespace {

std::string as_long(std::uint64_t number) { return fmt::format("{}L", number); }

}  // namespace

gantry_dtype Context::complex_type() const {
  return problem.real_type == GANTRY_DTYPE_FLOAT64 ? GANTRY_DTYPE_COMPLEX128
                                                   : GANTRY_DTYPE_COMPLEX64;
}

Program Context::program(std::string_view source) const {
  // Bluestein's padding may treble a line, and computed_root doubles a position in it.
  constexpr std::uint64_t kMostGrowth = 6;
  return Program(request, answer, fmt::format("{}{}", embedded::complex_cl(), source))
      .define_type("REAL", problem.real_type)
      .define_index(kMostGrowth * problem.length);
}

std::optional<Tiling> Chain::tiling(const Context& context, std::uint64_t piece_length,
                                    bool is_first) const {
  const std::uint64_t per_outer = length / piece_length * inner;
  return choose_tiling({.length = piece_length,
                        .count = outer * per_outer,
                        .point_size = size_of(context.complex_type()),
                        .is_strided = per_outer > 1,
                        .is_turned = is_first && inner == 1 && piece_length < length},
                       context.request.device);
}

Launch::Launch(const Context& context, const Chain& step, std::uint64_t piece_length,
               std::uint64_t joined)
    : program_(context.program(fmt::format("{}{}{}", embedded::butterfly_cl(), embedded::ends_cl(),
                                           embedded::fft_cl()))),
      step_(step),
      tiling_(step.tiling(context, piece_length, joined == 1).value()),
      per_outer_(step.length / piece_length * step.inner) {
  program_.define("SIZE", as_long(context.problem.length))
      .define("LENGTH", piece_length)
      .define("PIECES", as_long(step.length / piece_length))
      .define("JOINED", as_long(joined))
      .define("INNER", as_long(step.inner));
  define_ends(context);
  define_tables(context, piece_length);
  define_tiling(context);
}

void Launch::define_ends(const Context& context) {
  const support::FourierProblem& problem = context.problem;
  const End& source = step_.source;
  const End& target = step_.target;
  const bool is_half = target.length < problem.length && source.form != Form::Pairs;
  const bool skips = step_.outer < problem.outer;
  const char* const suffix = problem.real_type == GANTRY_DTYPE_FLOAT32 ? "f" : "";
  program_.define("SOURCE", static_cast<int>(source.form))
      .define("INPUT_LENGTH", source.length)
      .define("INPUT_SKIPS", source.is_operand && skips)
      .define("REAL_INPUT", source.is_operand && problem.has_real_input)
      .define("HALF_INPUT", source.is_operand && source.length < problem.length)
      .define("IS_INVERSE_INPUT", source.is_operand && problem.is_inverse)
      .define("TARGET", static_cast<int>(target.form))
      .define("OUTPUT_LENGTH", target.length)
      .define("OUTPUT_SKIPS", target.is_operand && skips)
      .define("REAL_OUTPUT", target.is_operand && problem.has_real_output)
      .define("DROPS_BINS", target.is_operand && is_half)
      .define("IS_INVERSE_OUTPUT", target.is_operand && problem.is_inverse)
      .define("IS_ALL_COMPLEX", !problem.has_real_input && !problem.has_real_output)
      .define("SCALE", fmt::format("{:#}{}", target.scale, suffix));
}

void Launch::define_tables(const Context& context, std::uint64_t piece_length) {
  const support::FourierProblem& problem = context.problem;
  const bool convolves = step_.source.form == Form::Chirped && step_.target.form == Form::Chirped;
  const bool is_split = is_processor(context.request.device);
  Table table(tiling_.radices);
  program_.define("END_TABLE", table.size());
  if (convolves) table.add_chirp(problem.length, piece_length);
  if (step_.source.form == Form::Pairs && piece_length == step_.length) {
    table.add_pair_roots(problem.length);
  }
  program_.define("CONVOLVES", convolves)
      .define("SPLIT", is_split)
      .define("PASS_COUNT", tiling_.radices.size())
      .define("PASSES", table.passes_text())
      .define("TABLE", table.entries_text(problem.real_type == GANTRY_DTYPE_FLOAT64, is_split));
}

void Launch::define_tiling(const Context& context) {
  const bool is_all_at_once = step_.outer == context.problem.outer;
  const std::uint64_t count_unit = (is_all_at_once ? step_.outer : 1) * per_outer_;
  program_.define("PLACE", is_processor(context.request.device) ? "ulong" : "uint")
      .define("WIDTH", tiling_.width())
      .define("PITCH", tiling_.pitch)
      .define("SIDE_BY_SIDE", tiling_.is_side_by_side)
      .define("LANES", tiling_.lanes)
      .define("ROWS", tiling_.rows)
      .define("TRANSFORMS", tiling_.transforms)
      .define("FILLS_GROUPS", count_unit % tiling_.transforms == 0);
}

void Launch::add(std::uint64_t outer, std::uint64_t skipped) const {
  const std::uint64_t count = outer * per_outer_;
  std::vector<Argument> arguments{step_.target.memory, step_.source.memory};
  for (const End* end : {&step_.source, &step_.target}) {
    if (end->filter) arguments.emplace_back(*end->filter);
  }
  arguments.insert(arguments.end(), {count, skipped});
  const auto [x, y, z] = tiling_.is_side_by_side
                             ? std::array{tiling_.transforms, tiling_.lanes, tiling_.rows}
                             : std::array{tiling_.lanes, tiling_.rows, tiling_.transforms};
  const std::uint64_t groups = divide_up(count, tiling_.transforms);
  program_.launch("fft", {.global = {groups * x, y, z}, .local = {x, y, z}}, arguments);
}

}  // namespace gantry::library::fft
