// fft: plans a batch of Fourier transforms as launches of fft.cl.
#include <fmt/core.h>

#include <algorithm>

#include "fft/launch.hpp"
#include "operations.hpp"

namespace gantry::embedded {
std::string_view filter_cl();
}  // namespace gantry::embedded

namespace gantry::library::fft {
namespace {

constexpr std::size_t kMostLaunchesForLine = 8;
constexpr std::uint64_t kMostRounds = 128;
// Below this, pairing real samples saves less than it costs.
constexpr std::uint64_t kShortestPaired = 64;
// Past this, a convolution overflows a core's caches, and its length counts more than its factors.
constexpr std::uint64_t kShortestSpilling = 1 << 15;

using Launches = std::vector<Launch>;

class Planner {
 public:
  explicit Planner(const Context& context) : context_(context), problem_(context.problem) {}

  void plan() const {
    Chain chain = whole_chain();
    if (fits_group(chain)) {
      context_.answer.prefer_if_fused();
      return Launch(context_, chain, chain.length, 1).add(chain.outer, 0);
    }
    chain.outer = outer_per_round(chain);
    const Launches launches =
        chain.source.form == Form::Chirped ? convolution_of(chain) : launches_of(chain);
    for (std::uint64_t done = 0; done < problem_.outer; done += chain.outer) {
      for (const Launch& launch : launches) {
        launch.add(std::min(chain.outer, problem_.outer - done), done);
      }
    }
  }

 private:
  Chain whole_chain() const {
    const double scale = problem_.normalizes ? 1 / static_cast<double>(problem_.length) : 1;
    Chain chain{.length = problem_.length,
                .outer = problem_.outer,
                .inner = problem_.inner,
                .source = {Memory(1), problem_.in_length, /*is_operand=*/true},
                .target = {Memory(0), problem_.out_length, /*is_operand=*/true, scale}};
    if (!is_smooth(chain.length)) {
      const bool is_bound_by_cache =
          is_processor(context_.request.device) && chain.length > kShortestSpilling;
      chain.length = convolution_length(chain.length, is_bound_by_cache ? 6 : 3);
      chain.source.form = chain.target.form = Form::Chirped;
    } else if (can_pair(chain)) {
      chain.length /= 2;
      chain.source.form = Form::Pairs;
      if (problem_.has_real_output) chain.target.form = Form::Pairs;
    }
    return chain;
  }

  bool fits_group(const Chain& chain) const {
    return chain.tiling(context_, chain.length).has_value();
  }

  // A real input's spectrum is unfolded from a tile, so it must be in one.
  bool can_pair(Chain chain) const {
    if (chain.length % 2 != 0 || chain.length < kShortestPaired) return false;
    chain.length /= 2;
    return problem_.has_real_input ? fits_group(chain) : problem_.in_length < problem_.length;
  }

  // Lines go through all their launches a few at a time. That bounds the temporaries, and on a
  // processor it keeps them in the cache.
  std::uint64_t outer_per_round(const Chain& chain) const {
    constexpr std::uint64_t kMiB = 1 << 20;
    const std::uint64_t room = (is_processor(context_.request.device) ? 2 : 256) * kMiB;
    const std::uint64_t fitting =
        room / (chain.length * chain.inner * size_of(context_.complex_type()));
    return std::clamp(fitting, divide_up(chain.outer, kMostRounds), chain.outer);
  }

  End temporary_for(const Chain& chain) const {
    const std::uint64_t count = chain.outer * chain.length * chain.inner;
    return {Memory(context_.answer.temporary(count * size_of(context_.complex_type()))),
            chain.length};
  }

  // Adds the launches that make the filter, and gives those that use it.
  Launches convolution_of(const Chain& whole) const {
    Chain filter = whole;
    filter.outer = filter.inner = 1;
    filter.source = temporary_for(filter);
    filter.target = temporary_for(filter);
    filter.target.scale = 1 / static_cast<double>(whole.length);
    context_.program(embedded::filter_cl())
        .launch("make_filter", {.global = {whole.length}}, {filter.source.memory, problem_.length});
    for (const Launch& launch : launches_of(filter)) launch.add(1, 0);

    Chain there = whole;
    Chain back = whole;
    back.source = there.target = temporary_for(whole);
    back.source.form = Form::Filtered;
    back.source.filter = filter.target.memory;
    there.source.filter = back.target.filter = filter.source.memory;
    Launches launches = launches_of(there);
    std::ranges::move(launches_of(back), std::back_inserter(launches));
    return launches;
  }

  Factors piece_lengths(const Chain& chain) const {
    const auto lengths = split_evenly(
        chain.length, kMostLaunchesForLine,
        [&](std::uint64_t length) { return chain.tiling(context_, length).has_value(); });
    if (lengths) return *lengths;
    throw Error(GANTRY_ERROR_UNSUPPORTED,
                fmt::format("the work-groups of device '{}' are too small for a length of {}",
                            context_.request.device.name, problem_.length));
  }

  Launches launches_of(const Chain& chain) const {
    const Factors lengths = piece_lengths(chain);
    std::vector<End> ends{chain.source};
    while (ends.size() < lengths.size()) {
      ends.push_back(ends.size() > 2 ? ends[ends.size() - 2] : temporary_for(chain));
    }
    ends.push_back(chain.target);

    Launches launches;
    std::uint64_t joined = 1;
    for (std::size_t i = 0; i < lengths.size(); ++i) {
      const Chain step{chain.length, chain.outer, chain.inner, ends[i], ends[i + 1]};
      launches.emplace_back(context_, step, lengths[i], joined);
      joined *= lengths[i];
    }
    return launches;
  }

  const Context& context_;
  const support::FourierProblem& problem_;
};

struct Fft {
  static sdk::OperationDescription describe() { return support::FourierProblem::describe(); }

  static void answer(const sdk::OperationRequest& request, sdk::Answer answer) {
    const Context context{request, answer, support::FourierProblem::of(request)};
    if (!context.problem.is_empty()) Planner(context).plan();
  }
};

}  // namespace
}  // namespace gantry::library::fft

namespace gantry::library {

void add_fft(const sdk::Registrar& registrar) { registrar.add_operation<fft::Fft>(); }

}  // namespace gantry::library
