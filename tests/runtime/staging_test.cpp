// Large transfers, which go through pinned memory in pieces.
#include <atomic>
#include <numeric>

#include "fixture.hpp"

namespace gantry::test {
namespace {

using Words = std::vector<std::uint32_t>;

struct Staging : MockTest {
  // Enough for every thread to reuse its slots, and not a whole number of pieces.
  static constexpr std::size_t kWords = (9 << 20) + 13;

  Staging() {
    std::iota(words.begin(), words.end(), 1);
    script.on_copy = [this] { ++pieces; };
  }

  ~Staging() override {
    script.on_copy = nullptr;
    script.on_allocate = nullptr;
  }

  std::atomic<int> pieces = 0;
  Words words = Words(kWords);
  Words back = Words(kWords);
  Buffer large = device.allocate<std::uint32_t>(kWords + 3).view(3, kWords);
};

TEST_F(Staging, MovesEveryByteThroughBoundedPinnedMemory) {
  large.write(words);
  large.read(back);
  EXPECT_TRUE(back == words);
  EXPECT_EQ(pieces, 2 * 19);
  const gantry_memory_statistics pinned = device.memory_statistics(GANTRY_MEMORY_PINNED);
  EXPECT_LE(pinned.held_bytes, 32 << 20);
  EXPECT_EQ(pinned.used_bytes, 0);
}

TEST_F(Staging, TakesALongDownloadInLongerPiecesToAnyAddress) {
  std::vector<std::uint8_t> sent((64 << 20) + 21), received(sent.size() + 2, 7);
  for (std::size_t i = 0; i < sent.size(); ++i) sent[i] = i % 251;
  const Buffer bytes = device.upload(sent);
  pieces = 0;
  stream.download(bytes, std::span(received).subspan(1, sent.size())).wait();
  EXPECT_EQ(pieces, 17);
  EXPECT_TRUE(std::equal(sent.begin(), sent.end(), received.begin() + 1));
  EXPECT_EQ(received.front(), 7);
  EXPECT_EQ(received.back(), 7);
}

TEST_F(Staging, KeepsTheStreamsOrderAndDoesNotBlockItsCaller) {
  Words cleared(kWords, 1);
  const Gate gate(stream);
  stream.call([&](const Error*) { words.back() = 7; });
  stream.upload(large, words).download(large, back).fill(large, 0).download(large, cleared);
  EXPECT_EQ(pieces, 0);
  gate.open();
  stream.wait();
  EXPECT_EQ(pieces, 3 * 19);
  EXPECT_EQ(back.back(), 7);
  EXPECT_TRUE(back == words);
  EXPECT_TRUE(cleared == Words(kWords));
}

TEST_F(Staging, IsNotUsedForSmallTransfersOrPinnedMemory) {
  floats.write(std::vector<float>(64));
  const Buffer pinned = device.upload(words, GANTRY_MEMORY_PINNED);
  stream.upload(large, std::span(static_cast<std::uint32_t*>(pinned.host_address()), kWords))
      .wait();
  EXPECT_EQ(pieces, 0);
  EXPECT_TRUE(large.read<std::uint32_t>() == words);
}

TEST_F(Staging, LeavesItToTheDriverWhenPinnedMemoryRunsOut) {
  script.on_allocate = [](gantry_memory_kind) { throw Error(GANTRY_ERROR_OUT_OF_MEMORY, "full"); };
  stream.upload(large, words).download(large, back).wait();
  EXPECT_EQ(pieces, 0);
  EXPECT_TRUE(back == words);
}

TEST_F(Staging, DoesNotWaitForHeldWorkWhenPinnedMemoryRunsOut) {
  const Gate gate(stream);
  stream.upload(device.allocate<std::uint32_t>(kWords), words);
  script.on_allocate = [](gantry_memory_kind) { throw Error(GANTRY_ERROR_OUT_OF_MEMORY, "full"); };
  large.write(words);
  gate.open();
  stream.wait();
  EXPECT_TRUE(large.read<std::uint32_t>() == words);
}

TEST_F(Staging, ReportsAFailedPieceOnce) {
  script.on_copy = [this] {
    if (++pieces % 100 == 5) throw Error(GANTRY_ERROR_DEVICE, "bus error");
  };
  EXPECT_ERROR(DEVICE, "bus error", stream.upload(large, words).wait());
  pieces = 0;
  EXPECT_ERROR(DEVICE, "bus error", large.read(back));
  stream.upload(large, words).download(large, back).wait();
  EXPECT_TRUE(back == words);
}

}  // namespace
}  // namespace gantry::test
