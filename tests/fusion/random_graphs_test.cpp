// Seeded graphs give the same bits as their steps do one by one. GANTRY_RANDOM_GRAPHS=FIRST-LAST
// chooses the seeds.
#include <algorithm>
#include <cstdlib>
#include <random>
#include <sstream>

#include "stages.hpp"

namespace gantry::fusion_test {
namespace {

class PipelineMaker {
 public:
  explicit PipelineMaker(unsigned seed) : random_(seed) {}

  Pipeline make() {
    // Unfused kernels are compiled once for all sizes, and these have ragged edges or none.
    pipeline_.width = std::array{22, 8, 12, 2}[below(4)];
    pipeline_.height = std::array{14, 8, 6, 2}[below(4)];
    pipeline_.shares_one_allocation = below(3) == 0;
    pipeline_.buffers = {Holder::Host, Holder::Host};
    for (std::size_t more = 1 + below(4); more > 0; --more) {
      pipeline_.buffers.push_back(
          std::array{Holder::Kept, Holder::Kept, Holder::Scratch, Holder::Host}[below(4)]);
    }
    for (const Holder holder : pipeline_.buffers) is_defined_.push_back(holder != Holder::Scratch);
    for (std::size_t more = 1 + below(6); more > 0; --more) add_stage(any_buffer());
    add_stage(1);
    return pipeline_;
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }
  std::size_t any_buffer() {
    return pipeline_.buffers.size() - 1 - std::min(below(6), below(6)) % pipeline_.buffers.size();
  }

  // Mostly the last one written, so that there are chains to fuse.
  std::size_t input_other_than(std::optional<std::size_t> excluded) {
    while (true) {
      const std::size_t buffer = below(3) != 0 ? last_ : below(pipeline_.buffers.size());
      if (is_defined_[buffer] && buffer != excluded) return buffer;
    }
  }

  void add_stage(std::size_t out) {
    const auto kinds = stage_kinds();
    const std::size_t pick = below(kinds.size() + 8);
    const StageKind kind = pick < kinds.size()    ? kinds[pick]
                           : pick == kinds.size() ? StageKind{.name = "copy"}
                                                  : kinds[below(3)];
    const bool is_partial = std::ranges::count(kPartialWriters, kind.name) != 0;
    if ((is_partial && !is_defined_[out]) || below(16) == 0)
      pipeline_.stages.push_back({"fill", out});
    const auto excluded = kind.works_in_place ? std::nullopt : std::optional(out);
    pipeline_.stages.push_back(
        {kind.name, out, input_other_than(excluded), input_other_than(excluded)});
    is_defined_[out] = true;
    last_ = out;
  }

  static constexpr std::array<std::string_view, 5> kPartialWriters{
      "accumulate", "keep_large", "interior", "left_half", "row_total"};

  std::mt19937 random_;
  Pipeline pipeline_;
  std::vector<bool> is_defined_;
  std::size_t last_ = 0;
};

GANTRY_CONFORMANCE_SUITE(RandomGraphs, PipelineTest);

TEST_P(RandomGraphs, GiveTheSameBitsAsPlainLaunches) {
  // Other drivers take longer to compile each fused kernel.
  unsigned first = 0;
  unsigned last = backend().starts_with("cpu") ? 119 : 5;
  if (const char* seeds = std::getenv("GANTRY_RANDOM_GRAPHS")) {  // NOLINT(concurrency-mt-unsafe)
    char dash = 0;
    std::istringstream(seeds) >> first >> dash >> last;
  }
  std::uint64_t steps = 0;
  std::uint64_t commands = 0;
  for (unsigned seed = first; seed <= last; ++seed) {
    const Pipeline pipeline = PipelineMaker(seed).make();
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    steps += pipeline.stages.size();
    commands += expect_same_as_plain_launches(pipeline).command_count;
  }
  if (last - first >= 5) {
    EXPECT_LT(commands, steps * 9 / 10) << "too little was fused to show anything";
  }
  RecordProperty("steps", testing::PrintToString(steps));
  RecordProperty("commands", testing::PrintToString(commands));
}

}  // namespace
}  // namespace gantry::fusion_test
