// Graphs of launches give what the same launches give on a stream.
#include <gmock/gmock.h>

#include <array>
#include <random>
#include <string_view>

#include "common/expect_error.hpp"
#include "kernel/kernel_test.hpp"

namespace gantry::conformance {
namespace {

GANTRY_CONFORMANCE_SUITE(KernelGraphs, BackendTest);

constexpr std::size_t kGraphItems = 64;

// A launch of `blend` or `mirror`, which reads one of the buffers and changes another.
struct RandomStep {
  const Kernel* kernel;
  std::size_t to;
  std::size_t from;
  std::uint32_t number;
};

TEST_P(KernelGraphs, ALongChainFollowsItsChangesWhileEarlierReplaysRun) {
  const std::array kernels{kernel("graphs.cl", "blend"), kernel("graphs.cl", "mirror")};
  const Range range{.global = {kGraphItems}, .local = {kGraphItems}};
  std::vector<Buffer> direct, replayed;
  for (std::uint32_t seed = 1; seed <= 5; ++seed) {
    direct.push_back(device().upload(random_words(kGraphItems, seed)));
    replayed.push_back(device().upload(random_words(kGraphItems, seed)));
  }
  std::mt19937 random(1);
  const Graph graph(device(), {.fuse = false});
  std::vector<RandomStep> steps;
  for (std::uint32_t i = 0; i < 150; ++i) {
    const auto& [which, to, from, number] =
        steps.emplace_back(RandomStep{&kernels[random() % 2], i % 2, 2 + random() % 2, i});
    graph.launch(*which, range, replayed[to], replayed[from], number, Local{4 * kGraphItems});
  }

  std::size_t spare = 4;
  for (int frame = 0; frame < 20; ++frame) {
    const bool may_change = frame < 8;  // A backend may prepare again what has come to rest.
    if (may_change && frame % 3 != 0) {
      const std::size_t step = random() % steps.size();
      graph.set_argument(step, 2, steps[step].number = random());
    }
    if (may_change && frame % 4 == 1) {
      const std::size_t old = steps[0].from;
      graph.replace(replayed[old], replayed[spare]);
      for (RandomStep& step : steps) step.from = step.from == old ? spare : step.from;
      spare = old;
    }
    stream().replay(graph);
    for (const auto& [which, to, from, number] : steps) {
      stream().launch(*which, range, direct[to], direct[from], number, Local{4 * kGraphItems});
    }
  }
  for (const int i : {0, 1}) {
    EXPECT_EQ(replayed[i].read<std::uint32_t>(), direct[i].read<std::uint32_t>());
  }
}

TEST_P(KernelGraphs, StructsImagesAndTemporariesAreArgumentsLikeAnyOther) {
  std::array<float, 40> weights{};
  const Graph graph = device().graph();
  const Buffer pixels = graph.temporary<float>(8).view(4, 4);
  const Buffer out = device().upload(std::vector<float>(4));
  graph.fill(pixels, 2.0F);
  for (int i = 0; i < 8; ++i) {
    graph.launch(kernel("graphs.cl", "weigh"), {.global = {4}}, out,
                 Image(pixels, {4}, GANTRY_ORDER_R), Sampler{}, weights);
  }
  weights[39] = 3;
  stream().replay(graph).replay(graph.set_argument(8, 3, weights)).replay(graph);
  EXPECT_THAT(out.read<float>(), testing::Each(12.0F));
}

TEST_P(KernelGraphs, AnOverrunIsRefusedWhenItIsRecordedOrSet) {
  const Kernel blend = kernel("graphs.cl", "blend");
  const Buffer words = device().upload(random_words(kGraphItems));
  const Graph graph = device().graph();
  EXPECT_ERROR(INVALID_ARGUMENT, "would overrun",
               graph.launch(blend, {.global = {kGraphItems + 1}}, words, words, 1, Local{4}));
  graph.launch(blend, {.global = {kGraphItems}}, words, words, 1, Local{4});
  EXPECT_ERROR(INVALID_ARGUMENT, "would overrun", graph.set_argument(0, 1, words.view(0, 9)));
}

TEST_P(KernelGraphs, EachReplayPrintsInOrder) {
  std::string text;
  auto receiver = [&](std::string_view piece) { text += piece; };
  const Kernel say = kernel("graphs.cl", "say");
  const Graph graph = device().graph();
  const Buffer number = graph.temporary<int>(1);
  graph.fill(number, 1).launch(say, {.global = {1}}, number);
  graph.fill(number, 2).launch(say, {.global = {1}}, number);
  device().redirect_printf(&receiver);
  stream().replay(graph).replay(graph.set_argument(0, 1, 3)).wait();
  device().restore_printf();
  EXPECT_EQ(text, "1;2;3;2;");
}

}  // namespace
}  // namespace gantry::conformance
