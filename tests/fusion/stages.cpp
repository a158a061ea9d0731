#include "stages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <random>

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
constexpr std::size_t kScalarIndex = 5;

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

// With no graph, the temporaries are ordinary buffers.
std::vector<Buffer> make_buffers(const Device& device, const Pipeline& pipeline,
                                 const Graph* graph) {
  const auto count = static_cast<std::size_t>(pipeline.width) * pipeline.height;
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): both runs need the same numbers.
  std::vector<float> numbers(count * pipeline.buffers.size());
  std::ranges::generate(numbers, [&] { return static_cast<float>(random() >> 8) / (1 << 24); });
  const Buffer all = device.upload(numbers);
  std::vector<Buffer> buffers;
  for (const Holder holder : pipeline.buffers) {
    const std::size_t start = count * buffers.size();
    const std::string name = fmt::format("t{}", buffers.size());
    if (holder == Holder::Host) {
      buffers.push_back(pipeline.shares_one_allocation
                            ? all.view(start, count)
                            : device.upload(std::span(numbers).subspan(start, count)));
    } else if (graph == nullptr) {
      buffers.push_back(device.upload(std::vector(count, kInitialValue)));
    } else {
      buffers.push_back(holder == Holder::Scratch
                            ? graph->temporary<float>(count, name)
                            : graph->temporary(GANTRY_DTYPE_FLOAT32, count, name, kInitialValue));
    }
  }
  return buffers;
}

// `target` is a stream or a graph.
template <typename Target>
void issue(const Target& target, const Program& program, const Pipeline& pipeline,
           const std::vector<Buffer>& buffers, float scalar) {
  for (const Stage& stage : pipeline.stages) {
    if (stage.name == "copy") {
      target.copy(buffers[stage.out], buffers[stage.a]);
    } else if (stage.name == "fill") {
      target.fill(buffers[stage.out], 0.75F);
    } else {
      target.launch(program.kernel(std::string(stage.name)), range_of(stage, pipeline),
                    buffers[stage.out], buffers[stage.a], buffers[stage.b], pipeline.width,
                    pipeline.height, scalar);
    }
  }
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
  for (const auto& [name, out, a, b] : pipeline.stages) {
    text += fmt::format("\n  {} = {}({}, {})", out, name, a, b);
  }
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
  const auto replayed = make_buffers(device(), pipeline, &graph);
  const auto plain = make_buffers(device(), pipeline, nullptr);
  issue(graph, stages, pipeline, replayed, 1.0F);
  for (const float scalar : {0.7F, 1.3F, 0.9F}) {
    for (std::size_t step = 0; step < pipeline.stages.size(); ++step) {
      const std::string_view name = pipeline.stages[step].name;
      if (name != "copy" && name != "fill") graph.set_argument(step, kScalarIndex, scalar);
    }
    stream().replay(graph);
    issue(stream(), stages, pipeline, plain, scalar);
    for (std::size_t i = 0; i < plain.size(); ++i) {
      if (pipeline.buffers[i] != Holder::Host) continue;
      const auto result =
          conformance::same(read_with_one_nan(replayed[i]), read_with_one_nan(plain[i]));
      if (result) continue;
      ADD_FAILURE() << "buffer " << i << " of " << describe(pipeline) << '\n'
                    << graph.summary().explanation << result.message();
      return graph.summary();
    }
  }
  return graph.summary();
}

}  // namespace gantry::fusion_test
