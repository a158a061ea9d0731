// fft: plans a batch of Fourier transforms as launches of fft.cl.
#include <fmt/core.h>

#include "fft/table.hpp"
#include "fft/tiling.hpp"
#include "gantry/support/fourier.hpp"
#include "operations.hpp"
#include "program.hpp"

namespace gantry::embedded {
std::string_view butterfly_cl();
std::string_view ends_cl();
std::string_view fft_cl();
}  // namespace gantry::embedded

namespace gantry::library::fft {
namespace {

using support::FourierProblem;

constexpr std::size_t kMostLaunches = 8;
// Below this, pairing real samples saves less than it costs.
constexpr std::uint64_t kShortestPaired = 64;

// As in ends.cl.
enum class Form { Plain, Pairs, Chirped, Filter, Filtered };

// Where a launch reads or writes.
struct End {
  std::vector<Memory> memories;
  std::uint64_t length;
  Form form = Form::Plain;
  bool is_operand = false;
  double scale = 1;  // Of what is written.
};

// Complex transforms of `length` points, in as many launches as that takes.
struct Chain {
  std::uint64_t length;
  std::uint64_t outer;
  std::uint64_t inner;
  End source;
  End target;
};

class Planner {
 public:
  Planner(const sdk::OperationRequest& request, sdk::Answer answer, const FourierProblem& problem)
      : problem_(problem),
        answer_(answer),
        program_(request, answer,
                 fmt::format("{}{}{}", embedded::butterfly_cl(), embedded::ends_cl(),
                             embedded::fft_cl())) {
    program_.define_type("REAL", problem.real_type)
        .define("SIZE", fmt::format("{}L", problem.length))
        .define("SPLIT", is_processor(program_.device()));
  }

  void plan() {
    const double scale = problem_.normalizes ? 1 / static_cast<double>(problem_.length) : 1;
    Chain chain{problem_.length, problem_.outer, problem_.inner,
                End{{Memory(1)}, problem_.in_length, Form::Plain, true},
                End{{Memory(0)}, problem_.out_length, Form::Plain, true, scale}};
    if (!is_smooth(chain.length)) {
      chain.length = convolution_length(chain.length);
      chain.source.form = chain.target.form = Form::Chirped;
      if (!fits_group(chain)) return convolve_through_memory(chain);
    } else if (can_pair(chain)) {
      chain.length /= 2;
      chain.source.form = Form::Pairs;
      if (problem_.has_real_output) chain.target.form = Form::Pairs;
    }
    if (fits_group(chain)) answer_.prefer_if_fused();
    add(chain);
  }

 private:
  bool is_double() const { return problem_.real_type == GANTRY_DTYPE_FLOAT64; }
  gantry_dtype complex_type() const {
    return is_double() ? GANTRY_DTYPE_COMPLEX128 : GANTRY_DTYPE_COMPLEX64;
  }

  // For one launch of `chain` that transforms `length` points.
  std::optional<Tiling> tiling_for(const Chain& chain, std::uint64_t length) const {
    const std::uint64_t per_line = chain.length / length * chain.inner;
    return choose_tiling({.length = length,
                          .count = chain.outer * per_line,
                          .point_size = size_of(complex_type()),
                          .is_strided = per_line > 1},
                         program_.device());
  }

  bool fits_group(const Chain& chain) const { return tiling_for(chain, chain.length).has_value(); }

  // A real input's spectrum is unfolded from a tile, so it must be in one.
  bool can_pair(Chain chain) const {
    if (chain.length % 2 != 0 || chain.length < kShortestPaired) return false;
    chain.length /= 2;
    return problem_.has_real_input ? fits_group(chain) : problem_.in_length < problem_.length;
  }

  End temporary_for(const Chain& chain) const {
    const std::uint64_t count = chain.outer * chain.length * chain.inner;
    return {{program_.temporary(complex_type(), count)}, chain.length};
  }

  void convolve_through_memory(const Chain& whole) {
    Chain filter{whole.length, 1, 1, End{{}, whole.length, Form::Filter}};
    filter.target = temporary_for(filter);
    filter.target.scale = 1 / static_cast<double>(whole.length);
    add(filter);

    Chain there = whole;
    there.target = temporary_for(whole);
    add(there);

    Chain back = whole;
    back.source = {{there.target.memories[0], filter.target.memories[0]}, whole.length, Form::Filtered};
    add(back);
  }

  Factors launch_lengths(const Chain& chain) const {
    if (fits_group(chain)) return {chain.length};
    const auto lengths = split_evenly(chain.length, kMostLaunches, [&](std::uint64_t length) {
      return tiling_for(chain, length).has_value();
    });
    if (lengths) return *lengths;
    throw Error(GANTRY_ERROR_UNSUPPORTED,
                fmt::format("the work-groups of device '{}' are too small for a length of {}",
                            program_.device().name, problem_.length));
  }

  void add(const Chain& chain) {
    const Factors lengths = launch_lengths(chain);
    std::vector<End> ends{chain.source};
    while (ends.size() < lengths.size()) {
      ends.push_back(ends.size() > 2 ? ends[ends.size() - 2] : temporary_for(chain));
    }
    ends.push_back(chain.target);

    std::uint64_t joined = 1;
    for (std::size_t i = 0; i < lengths.size(); ++i) {
      define_ends(ends[i], ends[i + 1]);
      program_.define("JOINED", fmt::format("{}L", joined));
      launch(chain, lengths[i], ends[i], ends[i + 1]);
      joined *= lengths[i];
    }
  }

  void define_ends(const End& source, const End& target) {
    const bool is_half = target.length < problem_.length && source.form != Form::Pairs;
    program_.define("SOURCE", static_cast<int>(source.form))
        .define("INPUT_LENGTH", source.length)
        .define("REAL_INPUT", source.is_operand && problem_.has_real_input)
        .define("HALF_INPUT", source.is_operand && source.length < problem_.length)
        .define("CONJUGATE_INPUT", source.is_operand && problem_.is_inverse)
        .define("TARGET", static_cast<int>(target.form))
        .define("OUTPUT_LENGTH", target.length)
        .define("REAL_OUTPUT", target.is_operand && problem_.has_real_output)
        .define("DROPS_BINS", target.is_operand && is_half)
        .define("CONJUGATE_OUTPUT", target.is_operand && problem_.is_inverse)
        .define("SCALE", fmt::format("{:#}{}", target.scale, is_double() ? "" : "f"));
  }

  void define_tables(const Chain& chain, std::uint64_t length, const Tiling& tiling) {
    const bool is_whole = length == chain.length;
    const bool convolves = chain.source.form == Form::Chirped && chain.target.form == Form::Chirped;
    Table table(tiling.radices);
    program_.define("END_TABLE", table.size());
    if (convolves) table.add_chirp(problem_.length, length);
    if (is_whole && chain.source.form == Form::Pairs) table.add_pair_roots(problem_.length);
    program_.define("CONVOLVES", convolves)
        .define("PASS_COUNT", tiling.radices.size())
        .define("PASSES", table.passes_text())
        .define("TABLE", table.entries_text(is_double(), is_processor(program_.device())));
  }

  void launch(const Chain& chain, std::uint64_t length, const End& source, const End& target) {
    const Tiling tiling = tiling_for(chain, length).value();
    const std::uint64_t count = chain.outer * chain.inner * (chain.length / length);
    define_tables(chain, length, tiling);
    program_.define("LENGTH", length)
        .define("PIECES", fmt::format("{}L", chain.length / length))
        .define("INNER", fmt::format("{}L", chain.inner))
        .define("WIDTH", tiling.width())
        .define("PITCH", tiling.pitch)
        .define("SIDE_BY_SIDE", tiling.is_side_by_side)
        .define("LANES", tiling.lanes)
        .define("ROWS", tiling.rows)
        .define("TRANSFORMS", tiling.transforms)
        .define("FILLS_GROUPS", count % tiling.transforms == 0);

    std::vector<Argument> arguments{target.memories[0]};
    arguments.insert(arguments.end(), source.memories.begin(), source.memories.end());
    arguments.emplace_back(count);
    const auto [x, y, z] = tiling.is_side_by_side
                               ? std::array{tiling.transforms, tiling.lanes, tiling.rows}
                               : std::array{tiling.lanes, tiling.rows, tiling.transforms};
    program_.launch("fft",
                    {.global = {divide_up(count, tiling.transforms) * x, y, z}, .local = {x, y, z}},
                    arguments);
  }

  const FourierProblem& problem_;
  sdk::Answer answer_;
  Program program_;
};

struct Fft {
  sdk::OperationDescription describe() const { return FourierProblem::describe(); }

  void answer(const sdk::OperationRequest& request, sdk::Answer answer) const {
    const FourierProblem problem = FourierProblem::of(request);
    if (!problem.is_empty()) Planner(request, answer, problem).plan();
  }
};

}  // namespace
}  // namespace gantry::library::fft

namespace gantry::library {

void add_fft(const sdk::Registrar& registrar) { registrar.add_operation<fft::Fft>(); }

}  // namespace gantry::library
