// Which version of a named operation serves a request, and how its plan runs.
#include <algorithm>
#include <array>
#include <numeric>

#include "fixture.hpp"

namespace gantry::test {
namespace {

using testing::Each;
using testing::ElementsAre;

// The kernel of the portable plan adds its amount to 32-bit integers.
struct Operations : MockTest {
  Operations() {
    declare({kOut, kIn, kCount});
    script.on_launch = [](const mock::Launch& seen) {
      auto* to = reinterpret_cast<int*>(seen.arguments[0].memory);
      const auto* from = reinterpret_cast<const int*>(seen.arguments[1].memory);
      for (std::uint64_t i = 0; i < seen.range.global[0]; ++i)
        to[i] = from[i] + value_of<int>(seen.arguments[2]);
    };
  }

  Buffer in = device.upload(std::vector{10, 20, 30, 40});
  Buffer out = device.allocate<int>(4);
};

TEST_F(Operations, TheHighestPriorityServesWithAnOpaqueCall) {
  const Buffer result = out.reinterpret(GANTRY_DTYPE_FLOAT32);
  stream.run("twice", {result, floats});
  EXPECT_THAT(out.read<int>(), Each(-1));
  const Gate gate(stream.fill(out, 0));
  stream.run("twice", {result, floats});
  gate.open();
  EXPECT_THAT(out.read<int>(), Each(-1));
  EXPECT_EQ(control.answers, 1);
}

TEST_F(Operations, ADeclinedRequestFallsThroughToAPlan) {
  stream.run("twice", {out, in});
  EXPECT_THAT(out.read<int>(), ElementsAre(12, 22, 32, 42));
  stream.run("twice", {{out, {2, 2}}, {in, {2, 2}}}, {{"amount", "3"}}).wait();
  EXPECT_THAT(out.read<int>(), ElementsAre(16, 26, 36, 46));
  EXPECT_EQ(control.translations, 1);
  EXPECT_EQ(device.memory_statistics().used_buffers, 3);
  EXPECT_NO_THROW(stream.run("twice", {out.view(0, 0), in.view(0, 0)}).wait());
}

TEST_F(Operations, AnInputThatAnOutputOverlapsIsCopiedFirst) {
  std::vector<const std::byte*> inputs;
  script.on_launch = [&](const mock::Launch& seen) { inputs.push_back(seen.arguments[1].memory); };
  const auto* start = in.native<const std::byte*>("memory").handle;
  stream.run("twice", {out, in}).run("twice", {in.view(1, 3), in.view(0, 3)}).wait();
  EXPECT_EQ(inputs.at(0), start);
  EXPECT_NE(inputs.at(2), start);
}

TEST_F(Operations, APlanServesBuffersHoweverTheyLieAndInAnyOrder) {
  // In elements. The output and the input are apart, misaligned, the same, or overlap.
  constexpr std::size_t kLength = 40;
  std::array<std::pair<std::size_t, std::size_t>, 5> places{
      {{0, 64}, {1, 67}, {32, 32}, {32, 0}, {128, 0}}};
  std::ranges::sort(places);
  script.useful_facts = GANTRY_FACT_ALIGNED_BUFFERS;
  script.on_launch = [add = script.on_launch](const mock::Launch& seen) {
    const bool is_aligned = std::ranges::all_of(seen.arguments, [](const auto& argument) {
      return reinterpret_cast<std::uintptr_t>(argument.memory) % 16 == 0;
    });
    EXPECT_EQ(seen.code, is_aligned ? "plan known=8" : "plan known=0");
    add(seen);
  };
  do {
    device.reset();
    for (const auto& [to, from] : places) {
      std::vector<int> values(192);
      std::iota(values.begin(), values.end(), 0);
      const Buffer whole = device.upload(values);
      stream.run("twice", {whole.view(to, kLength), whole.view(from, kLength)});
      std::iota(&values[to], &values[to + kLength], static_cast<int>(from) + 2);
      ASSERT_EQ(whole.read<int>(), values) << "to " << to << " from " << from;
    }
  } while (std::ranges::next_permutation(places).found);
}

TEST_F(Operations, LongOptionsThatDifferAnywhereAreOtherRequests) {
  for (const std::size_t zeros : {6, 7, 8, 15, 440, 3000}) {
    for (const int amount : {3, 4, 3}) {
      stream.run("twice", {out, in},
                 {{"amount", std::string(zeros, '0') + std::to_string(amount)}});
      EXPECT_EQ(out.read<int>()[0], 10 + 2 * amount) << zeros << " zeros";
    }
    EXPECT_ERROR(
        CONFIG, "amount",
        stream.run("twice", {out, in}, {{"amount", "1" + std::string(zeros - 1, '0') + "3"}}));
  }
}

TEST_F(Operations, LongShapesThatDifferAnywhereAreOtherRequests) {
  constexpr int kRank = 100;
  for (int run = 0; run < 2 * kRank; ++run) {
    std::vector<std::uint64_t> shape(kRank, 1);
    shape[run % kRank] = floats.size();
    stream.run("twice", {out.reinterpret(GANTRY_DTYPE_FLOAT32), {floats, shape}});
  }
  EXPECT_EQ(control.answers, kRank);
}

TEST_F(Operations, EveryOperandAndOptionOfALongListIsSeen) {
  stream.run("twice", {out, in});
  std::vector<Array> operands(100, in);
  operands.front() = out;
  EXPECT_ERROR(INVALID_ARGUMENT, "but got 100", stream.run("twice", operands));
  operands.back().shape = {5};
  EXPECT_ERROR(INVALID_ARGUMENT, "operand 100: the shape [5]", stream.run("twice", operands));
  OperationOptions options(100, {"amount", "1"});
  options.back().first = "amuont";
  EXPECT_ERROR(CONFIG, "amount", stream.run("twice", {out, in}, options));
}

TEST_F(Operations, TheConfigPinsAPlugin) {
  const Device pinned = Runtime(mock_config().set_yaml("ops: {twice: portable}")).device();
  const Buffer buffer = pinned.upload(std::vector{0.0F});
  pinned.stream().run("twice", {buffer, buffer});
  EXPECT_THAT(buffer.reinterpret().read<int>(), ElementsAre(2));
  EXPECT_EQ(control.answers, 0);
}

TEST_F(Operations, BadRequestsNameTheCause) {
  EXPECT_ERROR(NOT_FOUND, "did you mean 'twice'?", stream.run("twise", {out, in}));
  EXPECT_ERROR(INVALID_ARGUMENT, "it takes 2 operands (out, in), but got 1",
               stream.run("twice", {out}));
  EXPECT_ERROR(
      INVALID_ARGUMENT,
      "operation 'twice': operand 2: the shape [3, 2] does not match its buffer's 4 elements",
      stream.run("twice", {out, {in, {3, 2}}}));
  EXPECT_ERROR(INVALID_ARGUMENT, "operand 1: the buffer is on another device",
               runtime.device("mock:device=1").stream().run("twice", {out, in}));
  EXPECT_ERROR(INVALID_ARGUMENT, "operation 'twice' of plugin 'portable': the types differ",
               stream.run("twice", {out, floats}));
  EXPECT_ERROR(UNSUPPORTED, "mock: only float32\n  portable: at most two axes",
               stream.run("twice", {{out, {1, 2, 2}}, in}));
  EXPECT_ERROR(CONFIG, "did you mean 'amount'?", stream.run("twice", {out, in}, {{"amuont", "1"}}));
}

TEST_F(Operations, PlansAreBoundedAndAResetDropsThem) {
  const Buffer many = device.allocate<float>(1000);
  for (std::uint64_t count = 1; count <= many.size(); ++count)
    stream.run("twice", {many.view(0, count), floats});
  stream.wait();
  EXPECT_EQ(control.live.opaque_calls, 256);
  device.reset();
  EXPECT_EQ(control.live.opaque_calls, 0);
}

}  // namespace
}  // namespace gantry::test
