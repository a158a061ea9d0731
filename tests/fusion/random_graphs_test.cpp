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
    if (below(2) == 0) add_views();
    changes_sizes_ = below(3) == 0;
    for (std::size_t number = 0; number < view_count(); ++number) {
      // A change of size may read what the replays before it had no need to keep.
      is_defined_.push_back(holder_of(number) == Holder::Host ||
                            (holder_of(number) == Holder::Kept && !changes_sizes_));
    }
    for (std::size_t more = 1 + below(6); more > 0; --more) add_stage(any_buffer());
    add_stage(1);
    add_changes();
    return pipeline_;
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }
  std::size_t view_count() const { return pipeline_.buffers.size() + pipeline_.views.size(); }
  Holder holder_of(std::size_t number) const {
    return pipeline_.buffers[pipeline_.view(number).buffer];
  }
  std::size_t any_buffer() {
    return view_count() - 1 - std::min(below(8), below(8)) % view_count();
  }

  void add_views() {
    const std::size_t count = pipeline_.count();
    const std::array<std::size_t, 6> shifts{
        0, 1, static_cast<std::size_t>(pipeline_.width), count / 2, count - 1, count};
    // Mostly of the same buffer, so that they overlap each other too.
    const std::size_t usual = below(pipeline_.buffers.size());
    for (std::size_t more = 1 + below(3); more > 0; --more) {
      const std::size_t buffer = below(4) != 0 ? usual : below(pipeline_.buffers.size());
      pipeline_.views.push_back({buffer, shifts.at(below(shifts.size()))});
    }
  }

  // Whether the stage's work-items would race.
  bool clashes(std::string_view name, std::size_t out, std::size_t in) const {
    const ShiftedView written = pipeline_.view(out);
    const ShiftedView read = pipeline_.view(in);
    const auto [low, high] = std::minmax(written.shift, read.shift);
    if (written.buffer != read.buffer || high - low >= pipeline_.count()) return false;
    const auto kinds = stage_kinds();
    const auto kind = std::ranges::find(kinds, name, &StageKind::name);
    return low != high || kind == kinds.end() || !kind->works_in_place;
  }

  // Mostly the last one written, or another view of it, so that there are chains to fuse.
  std::size_t input_for(std::string_view name, std::size_t out) {
    while (true) {
      const std::size_t any = below(view_count());
      const bool is_akin = pipeline_.view(any).buffer == pipeline_.view(last_).buffer;
      const std::size_t in = is_akin || below(3) == 0 ? any : last_;
      if (is_defined_[in] && !clashes(name, out, in)) return in;
    }
  }

  void add_stage(std::size_t out) {
    const auto kinds = stage_kinds();
    const std::size_t pick = below(kinds.size() + 8);
    const std::string_view name = pick < kinds.size()    ? kinds[pick].name
                                  : pick == kinds.size() ? "copy"
                                                         : kinds[below(3)].name;
    const bool is_partial = changes_sizes_ || std::ranges::count(kPartialWriters, name) != 0;
    if ((is_partial && !is_defined_[out]) || below(16) == 0)
      pipeline_.stages.push_back({"fill", out});
    pipeline_.stages.push_back({name, out, input_for(name, out), input_for(name, out)});
    is_defined_[out] = true;
    last_ = out;
  }

  // One argument of one step at a time, lest a change that fusion heeds hide one that it does not.
  void add_changes() {
    std::vector<Stage> stages = pipeline_.stages;
    for (std::size_t replay = 1; replay < kReplays; ++replay) {
      const std::size_t step = below(stages.size());
      Stage& stage = stages[step];
      if (!stage.is_kernel()) continue;
      if (changes_sizes_ && below(4) != 0) {
        change_size(stage, pipeline_.stages[step]);
      } else if (below(3) == 0) {
        change_buffer(stage);
      } else {
        continue;
      }
      pipeline_.changes.push_back({replay, step, stage});
    }
    if (below(3) == 0) pipeline_.replaced = below(2);
  }

  // It shrinks, or else was recorded smaller and grows.
  void change_size(Stage& stage, Stage& recorded) {
    Stage& smaller = pipeline_.changes.empty() && below(2) == 0 ? recorded : stage;
    const auto part_of = [&](int size) { return static_cast<int>(1 + below(size - 1)); };
    if (below(2) == 0) {
      smaller.fewer_columns = part_of(pipeline_.width);
    } else {
      smaller.fewer_rows = part_of(pipeline_.height);
    }
  }

  // For one of the host's. A temporary stays an output, since later steps may need it.
  void change_buffer(Stage& stage) {
    while (true) {
      Stage changed = stage;
      std::size_t& argument = *std::array{&changed.out, &changed.a, &changed.b}[below(3)];
      if (&argument == &changed.out && holder_of(argument) != Holder::Host) continue;
      argument = below(view_count());
      if (holder_of(argument) == Holder::Host && !clashes(stage.name, changed.out, changed.a) &&
          !clashes(stage.name, changed.out, changed.b)) {
        stage = changed;
        return;
      }
    }
  }

  static constexpr std::array<std::string_view, 5> kPartialWriters{
      "accumulate", "keep_large", "interior", "left_half", "row_total"};

  std::mt19937 random_;
  Pipeline pipeline_;
  std::vector<bool> is_defined_;
  bool changes_sizes_ = false;
  std::size_t last_ = 0;
};

GANTRY_CONFORMANCE_SUITE(RandomGraphs, PipelineTest);

TEST_P(RandomGraphs, GiveTheSameBitsAsPlainLaunches) {
  // Other drivers take longer to compile each fused kernel.
  unsigned first = 0;
  unsigned last = backend().starts_with("cpu") ? 59 : 3;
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
  if (last - first >= 3) {
    EXPECT_LT(commands, steps * 9 / 10) << "too little was fused to show anything";
  }
  RecordProperty("steps", testing::PrintToString(steps));
  RecordProperty("commands", testing::PrintToString(commands));
}

}  // namespace
}  // namespace gantry::fusion_test
