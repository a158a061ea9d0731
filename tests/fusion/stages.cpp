#include "stages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <random>
#include <utility>

#include "common/install_tree.hpp"

namespace gantry::fusion_test {
namespace {

constexpr auto kStageKinds = std::to_array<StageKind>({
    {"scale", Launch::Flat, true},
    {"add", Launch::Flat, true},
    {"fold", Launch::Flat, true},
    {"accumulate", Launch::Flat, true},
    {"keep_large", Launch::Flat, true},
    {"by_row_and_column", Launch::Flat, true},
    {"reverse_store", Launch::Flat},
    {"gather", Launch::Flat},
    {"quads", Launch::Quads, true},
    {"pairs", Launch::Halves, true},
    {"planes", Launch::Halves, true},
    {"bytes", Launch::Bytes, true},
    {"strided_loop", Launch::Few, true},
    {"running_sum", Launch::Rows, true},
    {"shade", Launch::Grid, true},
    {"transpose", Launch::Grid},
    {"blur", Launch::Grid},
    {"interior", Launch::Grid},
    {"left_half", Launch::Grid},
    {"tile_flip", Launch::Tiles, true},
    {"less_row_mean", Launch::RowGroups, true},
    {"row_total", Launch::RowGroups},
});

constexpr float kInitialValue = 0.25F;
constexpr std::array<float, kReplays> kScalars{0.7F, 1.3F, 0.9F};

Range range_of(const Stage& stage, const Pipeline& pipeline) {
  const auto w = static_cast<std::uint64_t>(pipeline.width);
  const auto h = static_cast<std::uint64_t>(pipeline.height);
  switch (std::ranges::find(kStageKinds, stage.name, &StageKind::name)->launch) {
    case Launch::Flat: return {.global = {w * h}, .local = {32}, .round_up = true};
    case Launch::Quads: return {.global = {w * h / 4}};
    case Launch::Halves: return {.global = {w * h / 2 + 3}};
    case Launch::Bytes: return {.global = {w * h * 4}};
    case Launch::Few: return {.global = {48}};
    case Launch::Rows: return {.global = {h}};
    case Launch::Grid: return {.global = {w, h}, .local = {8, 2}, .round_up = true};
    case Launch::Tiles: return {.global = {w, h}, .local = {4, 4}, .round_up = true};
    default: return {.global = {4 * h}, .local = {4}};
  }
}

// A pipeline's memory, and its stages as they now stand.
class PipelineRun {
 public:
  // With no graph, the temporaries are ordinary buffers.
  PipelineRun(const Device& device, const Pipeline& pipeline, const Graph* graph)
      : pipeline_(pipeline), stages_(pipeline.stages) {
    std::vector lengths(pipeline.buffers.size(), pipeline.count());
    for (const auto [buffer, shift] : pipeline.views) {
      lengths[buffer] = std::max(lengths[buffer], pipeline.count() + shift);
    }
    std::mt19937 random(
        1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): both runs need the same numbers.
    std::vector<float> numbers(std::reduce(lengths.begin(), lengths.end()));
    std::ranges::generate(numbers, [&] { return static_cast<float>(random() >> 8) / (1 << 24); });
    const Buffer all = device.upload(numbers);
    for (std::size_t start = 0; const Holder holder : pipeline.buffers) {
      const std::size_t length = lengths[memory.size()];
      const std::string name = fmt::format("t{}", memory.size());
      if (holder == Holder::Host) {
        memory.push_back(pipeline.shares_one_allocation
                             ? all.view(start, length)
                             : device.upload(std::span(numbers).subspan(start, length)));
      } else if (graph == nullptr) {
        memory.push_back(device.upload(std::vector(length, kInitialValue)));
      } else {
        memory.push_back(holder == Holder::Scratch
                             ? graph->temporary<float>(length, name)
                             : graph->temporary(GANTRY_DTYPE_FLOAT32, length, name, kInitialValue));
      }
      start += length;
    }
  }

  // `target` is a stream or a graph.
  template <typename Target>
  void issue(const Target& target, const Program& program, float scalar) const {
    for (const Stage& stage : stages_) {
      if (stage.name == "copy") {
        target.copy(buffer(stage.out), buffer(stage.a));
      } else if (stage.name == "fill") {
        target.fill(buffer(stage.out), 0.75F);
      } else {
        target.launch(program.kernel(std::string(stage.name)), range_of(stage, pipeline_),
                      buffer(stage.out), buffer(stage.a), buffer(stage.b),
                      pipeline_.width - stage.fewer_columns, pipeline_.height - stage.fewer_rows,
                      scalar);
      }
    }
  }

  // Only what differs is set, so that fusion may go on resting on the other integers.
  void apply(const Change& change, const Graph* graph) {
    const Stage& now = change.stage;
    const Stage old = std::exchange(stages_[change.step], now);
    if (graph == nullptr) return;
    if (now.out != old.out) graph->set_argument(change.step, 0, buffer(now.out));
    if (now.a != old.a) graph->set_argument(change.step, 1, buffer(now.a));
    if (now.b != old.b) graph->set_argument(change.step, 2, buffer(now.b));
    if (now.fewer_columns != old.fewer_columns) {
      graph->set_argument(change.step, 3, pipeline_.width - now.fewer_columns);
    }
    if (now.fewer_rows != old.fewer_rows) {
      graph->set_argument(change.step, 4, pipeline_.height - now.fewer_rows);
    }
  }

  void set_scalars(const Graph& graph, float scalar) const {
    for (std::size_t step = 0; step < stages_.size(); ++step) {
      if (stages_[step].is_kernel()) graph.set_argument(step, 5, scalar);
    }
  }

  std::vector<Buffer> memory;  // For each buffer, with its views.

 private:
  Buffer buffer(std::size_t number) const {
    const auto [index, shift] = pipeline_.view(number);
    return memory[index].view(shift, pipeline_.count());
  }

  const Pipeline& pipeline_;
  std::vector<Stage> stages_;
};

std::string describe_stage(const Stage& stage) {
  return fmt::format("{} = {}({}, {}, w - {}, h - {})", stage.out, stage.name, stage.a, stage.b,
                     stage.fewer_columns, stage.fewer_rows);
}

std::vector<float> read_with_one_nan(const Buffer& buffer) {
  std::vector<float> values = buffer.read<float>();
  std::ranges::replace_if(values, [](float value) { return std::isnan(value); }, NAN);
  return values;
}

}  // namespace

std::span<const StageKind> stage_kinds() { return kStageKinds; }

std::string describe(const Pipeline& pipeline) {
  std::string text = fmt::format("{} x {}, buffers ", pipeline.width, pipeline.height);
  for (const Holder holder : pipeline.buffers) text += "HKS"[static_cast<int>(holder)];
  for (const auto [buffer, shift] : pipeline.views) text += fmt::format(", {} + {}", buffer, shift);
  for (const Stage& stage : pipeline.stages) text += "\n  " + describe_stage(stage);
  for (const auto& [replay, step, stage] : pipeline.changes) {
    text += fmt::format("\n  from replay {}, step {} is {}", replay, step, describe_stage(stage));
  }
  if (pipeline.replaced) text += fmt::format("\n  {} is replaced", *pipeline.replaced);
  return text;
}

Program PipelineTest::program(const std::vector<std::string>& flags) const {
  static std::map<std::pair<std::string, std::vector<std::string>>, Program> programs;
  Program& program = programs[{backend(), flags}];
  if (!program) {
    program = device().build_file(test::install_tree() / "share/gantry/fusion/stages.cl",
                                  {.flags = flags});
  }
  return program;
}

GraphSummary PipelineTest::expect_same_as_plain_launches(const Pipeline& pipeline) const {
  const Program stages = program(pipeline.build_flags);
  const Graph graph(device());
  PipelineRun replayed(device(), pipeline, &graph);
  PipelineRun plain(device(), pipeline, nullptr);
  replayed.issue(graph, stages, 1.0F);
  GraphSummary first;
  for (std::size_t replay = 0; replay < kReplays; ++replay) {
    for (const Change& change : pipeline.changes) {
      if (change.replay != replay) continue;
      replayed.apply(change, &graph);
      plain.apply(change, nullptr);
    }
    if (pipeline.replaced && replay + 1 == kReplays) {
      Buffer& buffer = replayed.memory[*pipeline.replaced];
      const Buffer copy = device().upload(buffer.read<float>());
      graph.replace(std::exchange(buffer, copy), copy);
    }
    replayed.set_scalars(graph, kScalars.at(replay));
    stream().replay(graph);
    plain.issue(stream(), stages, kScalars.at(replay));
    if (replay == 0) first = graph.summary();
    for (std::size_t i = 0; i < pipeline.buffers.size(); ++i) {
      if (pipeline.buffers[i] != Holder::Host) continue;
      const auto result = conformance::same(read_with_one_nan(replayed.memory[i]),
                                            read_with_one_nan(plain.memory[i]));
      if (result) continue;
      ADD_FAILURE() << "replay " << replay << ", buffer " << i << " of " << describe(pipeline)
                    << '\n'
                    << graph.summary().explanation << result.message();
      return first;
    }
  }
  return first;
}

}  // namespace gantry::fusion_test
