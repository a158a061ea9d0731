// Buffers, copies and the pool.
#include <algorithm>
#include <complex>
#include <cstdint>
#include <random>

#include "device/device_test.hpp"

namespace gantry::conformance {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::array kKinds{GANTRY_MEMORY_DEVICE, GANTRY_MEMORY_PINNED, GANTRY_MEMORY_HOST};

GANTRY_CONFORMANCE_SUITE(DeviceMemory, BackendTest);

TEST_P(DeviceMemory, BuffersKnowWhatTheyAre) {
  for (const gantry_memory_kind kind : kKinds) {
    for (const auto& [dtype, name] : kDtypeNames) {
      const Buffer buffer = device().allocate(dtype, 3, kind);
      EXPECT_EQ(buffer.dtype(), dtype);
      EXPECT_EQ(buffer.size(), 3);
      EXPECT_EQ(buffer.bytes(), 3 * size_of(dtype));
      EXPECT_EQ(buffer.kind(), kind);
      EXPECT_EQ(buffer.device(), device());
      EXPECT_EQ(buffer.backend(), device().backend());
      EXPECT_EQ(buffer.host_address() == nullptr, kind == GANTRY_MEMORY_DEVICE);
      EXPECT_EQ(to_native(buffer.host_address()) % 128, 0);
    }
  }
}

TEST_P(DeviceMemory, DataComesBackFromEveryKind) {
  for (const gantry_memory_kind kind : kKinds) {
    for (const std::size_t count : {0, 1, 1021, 300007}) {
      const std::vector<int> first = counting(count);
      const Buffer buffer = device().upload(first, kind);
      EXPECT_EQ(buffer.read<int>(), first);
      const std::vector<int> second = counting(count, -7);
      std::vector<int> result(count);
      stream().upload(buffer, second).download(buffer, result).wait();
      EXPECT_EQ(result, second);
    }
  }
}

TEST_P(DeviceMemory, CopiesGoInEveryDirectionAndBetweenDevices) {
  std::vector<Device> devices{device(), Runtime().device(backend())};
  for (const std::string& other : backends_under_test()) {
    if (other != backend() && runtime().is_usable(other))
      devices.push_back(runtime().device(other));
  }
  int seed = 0;
  const auto copies = [&](const Buffer& to, const Buffer& from) {
    const std::vector<int> data = counting(101, seed += 1000);
    std::vector<int> expected(to.size(), -1);
    to.write(expected);
    std::ranges::copy(data, expected.begin() + 3);
    from.view(1, 101).write(data);
    stream().copy(to.view(3, 101), from.view(1, 101));
    return to.read<int>() == expected;
  };
  for (const Device& other : devices) {
    for (const gantry_memory_kind own_kind : kKinds) {
      for (const gantry_memory_kind other_kind : kKinds) {
        SCOPED_TRACE(testing::Message() << name_of(own_kind) << ", " << name_of(other_kind)
                                        << " of " << other.backend());
        const Buffer own = device().allocate<int>(110, own_kind);
        const Buffer others = other.allocate<int>(110, other_kind);
        EXPECT_TRUE(copies(own, others));
        EXPECT_TRUE(copies(others, own));
      }
    }
  }
}

TEST_P(DeviceMemory, ALargeCopyBetweenDevicesIsWhole) {
  const std::vector<int> data = counting((17 << 20) / sizeof(int));
  const Buffer far = Runtime().device(backend()).allocate<int>(data.size());
  stream().copy(far, device().upload(data));
  EXPECT_TRUE(far.read<int>() == data);
}

TEST_P(DeviceMemory, CopiesRefuseWhatDoesNotMatch) {
  const Buffer buffer = device().upload(counting(8));
  stream().copy(buffer.view(4, 4), buffer.view(0, 4));
  EXPECT_THAT(buffer.read<unsigned>(), ElementsAre(1, 2, 3, 4, 1, 2, 3, 4));
  EXPECT_ERROR(INVALID_ARGUMENT, "overlap", stream().copy(buffer.view(3, 4), buffer.view(0, 4)));
  EXPECT_ERROR(INVALID_ARGUMENT, "has 32 bytes, but the source has 28",
               stream().copy(buffer, device().allocate<int>(7)));
  EXPECT_ERROR(INVALID_ARGUMENT, "holds int32, but the host's array holds float32",
               buffer.read<float>());
  EXPECT_ERROR(INVALID_ARGUMENT, "has 32 bytes, but the host's array has 36",
               buffer.write(counting(9)));
  EXPECT_ERROR(INVALID_ARGUMENT, "another device",
               Runtime().device(backend()).stream().fill(buffer, 0));
}

TEST_P(DeviceMemory, ViewsShareMemoryAndOutliveTheirBuffer) {
  Buffer whole = device().upload(counting(10));
  const Buffer inner = whole.view(2, 6).view(1, 3);
  inner.view(1, 1).write(std::array{0});
  EXPECT_THAT(whole.read<int>(), ElementsAre(1, 2, 3, 4, 0, 6, 7, 8, 9, 10));
  EXPECT_EQ(whole.view(10, 0).bytes(), 0);
  EXPECT_ERROR(INVALID_ARGUMENT, "does not fit a buffer of 10", whole.view(8, 3));
  EXPECT_ERROR(INVALID_ARGUMENT, "does not fit", whole.view(2, UINT64_MAX));
  EXPECT_ERROR(INVALID_ARGUMENT, "multiples of 8",
               whole.view(1, 2).reinterpret(GANTRY_DTYPE_INT64));
  whole = {};
  device().upload(counting(10, 100));
  EXPECT_THAT(inner.reinterpret(GANTRY_DTYPE_INT16).read<std::int16_t>(),
              ElementsAre(4, 0, 0, 0, 6, 0));
}

template <typename T>
void expect_fill(const Device& device, gantry_memory_kind kind, T value) {
  for (const std::size_t count : {1, 2, 1001}) {
    std::vector<T> expected(count + 2);
    const Buffer buffer = device.upload(expected, kind);
    std::fill_n(expected.begin() + 1, count, value);
    device.stream().fill(buffer.view(1, count), value);
    EXPECT_TRUE(buffer.read<T>() == expected) << name_of(kind) << " " << name_of(buffer.dtype());
  }
}

TEST_P(DeviceMemory, FillsTakeEveryPatternSizeAtAnyOffset) {
  for (const gantry_memory_kind kind : kKinds) {
    expect_fill<std::int8_t>(device(), kind, -3);
    expect_fill<Half>(device(), kind, {0x3555});
    expect_fill<float>(device(), kind, 0.1F);
    expect_fill<std::uint64_t>(device(), kind, 0x0102030405060708);
    expect_fill<std::complex<double>>(device(), kind, {0.1, -0.3});
  }
}

TEST_P(DeviceMemory, FillsConvertNumbersOrRefuseThem) {
  const Buffer complex = device().allocate<std::complex<float>>(3);
  stream().fill(complex, 2);
  EXPECT_THAT(complex.read<std::complex<float>>(), Each(std::complex<float>(2, 0)));
  const Buffer bytes = device().allocate<std::uint8_t>(6);
  stream().fill(bytes, std::array{1, 2});
  EXPECT_THAT(bytes.read<std::uint8_t>(), ElementsAre(1, 2, 1, 2, 1, 2));
  EXPECT_ERROR(INVALID_ARGUMENT, "-1: it does not fit uint8", stream().fill(bytes, -1));
  EXPECT_ERROR(INVALID_ARGUMENT, "1, 2, 4, 8 or 16 bytes",
               stream().fill(bytes, std::array{1, 2, 3}));
  EXPECT_ERROR(INVALID_ARGUMENT, "must divide", stream().fill(bytes, std::array{1, 2, 3, 4}));
}

TEST_P(DeviceMemory, AMappingSeesQueuedWorkAndKeepsItsWrites) {
  for (const gantry_memory_kind kind : kKinds) {
    const Buffer buffer = device().allocate<int>(4, kind);
    stream().fill(buffer, 5);
    buffer.view(1, 2).map<int>()[1] += 2;
    const Buffer copy = device().allocate<int>(4);
    stream().copy(copy, buffer);
    const auto mapping = copy.map<const int>();
    EXPECT_THAT(std::vector(mapping.begin(), mapping.end()), ElementsAre(5, 5, 7, 5));
  }
}

TEST_P(DeviceMemory, KernelsUsePinnedMemoryInPlace) {
  const Kernel add = adding_kernel(device());
  if (!add) GTEST_SKIP() << "no OpenCL C";
  const Buffer pinned = device().allocate<int>(3, GANTRY_MEMORY_PINNED);
  const std::span values(static_cast<int*>(pinned.host_address()), 3);
  std::ranges::copy(counting(3), values.begin());
  stream().launch(add, {.global = {3}}, pinned, 10).wait();
  EXPECT_THAT(std::vector(values.begin(), values.end()), ElementsAre(11, 12, 13));
}

TEST_P(DeviceMemory, AHugeBufferWorksToItsEndOrIsRefusedWithTheLimit) {
  constexpr std::uint64_t kSize = (std::uint64_t{1} << 32) + 16;
  const Device own = Runtime().device(backend());
  if (own.info().max_allocation < kSize) {
    EXPECT_ERROR(OUT_OF_MEMORY, "4294967312 bytes", own.allocate_bytes(kSize));
    EXPECT_ERROR(OUT_OF_MEMORY, std::to_string(own.info().max_allocation),
                 own.allocate_bytes(kSize));
    return;
  }
  const Buffer huge = own.allocate_bytes(kSize);
  const Kernel add = adding_kernel(own);
  const auto at = [&](std::uint64_t offset) {
    return huge.view(offset, 8).reinterpret(GANTRY_DTYPE_INT32);
  };
  const std::array<std::uint64_t, 4> offsets{0, kSize / 2 - 8, kSize - 16, kSize - 8};
  for (int i = 0; const std::uint64_t offset : offsets) {
    own.stream().fill(at(offset), ++i);
    if (add) own.stream().launch(add, {.global = {2}, .offset = {offset / 4}}, huge, 10);
  }
  for (int i = add ? 10 : 0; const std::uint64_t offset : offsets)
    EXPECT_THAT(at(offset).read<int>(), Each(++i));
}

// Has a device to itself, so that it can count.
struct OwnDeviceTest : BackendTest {
  void SetUp() override {
    BackendTest::SetUp();
    if (!IsSkipped()) own = Runtime().device(backend());
  }

  Device own;
};

GANTRY_CONFORMANCE_SUITE(DevicePool, OwnDeviceTest);

TEST_P(DevicePool, CountsCachesAndCollects) {
  own.set_step_size(4096);
  for (const gantry_memory_kind kind : kKinds) {
    const Buffer kept = own.allocate_bytes(1, kind);
    own.allocate_bytes(5000, kind);
    own.allocate_bytes(8192, kind);
    const auto before = own.memory_statistics(kind);
    EXPECT_EQ(before.used_bytes, 4096);
    EXPECT_EQ(before.used_buffers, 1);
    EXPECT_EQ(before.held_bytes, 4096 + 8192);
    EXPECT_EQ(before.held_buffers, 2);
    EXPECT_EQ(before.requests, 3);
    EXPECT_EQ(before.reuses, 1);
    EXPECT_THAT(own.memory_report(), HasSubstr("in use (1 buffers), 12"));
    own.collect();
    EXPECT_EQ(own.memory_statistics(kind).held_bytes, 4096);
  }
  own.reset();
  EXPECT_EQ(own.memory_statistics(GANTRY_MEMORY_HOST).held_buffers, 0);
  EXPECT_ERROR(INVALID_ARGUMENT, "step size", own.set_step_size(0));
}

TEST_P(DevicePool, SlightlyDifferentSizesMostlyReuseBlocksWithinTheLimit) {
  constexpr std::uint64_t kLimit = 8 << 20;
  own.set_cache_limit(kLimit);
  std::mt19937 random(1);
  std::array<Buffer, 4> live;
  for (int i = 0; i < 10000; ++i) {
    live[random() % live.size()] = own.allocate_bytes(200000 + i * 37 + random() % 1000);
    const auto now = own.memory_statistics();
    ASSERT_LE(now.held_bytes - now.used_bytes, kLimit);
  }
  EXPECT_GT(own.memory_statistics().reuses, 9500);
  own.set_cache_limit(0);
  live = {};
  EXPECT_EQ(own.memory_statistics().held_bytes, 0);
}

TEST_P(DevicePool, ImpossibleRequestsFreeTheCacheAndLeaveTheDeviceWorking) {
  for (const gantry_memory_kind kind : kKinds) {
    own.allocate_bytes(1000, kind);
    EXPECT_ERROR(OUT_OF_MEMORY, "4611686018427387904 bytes",
                 own.allocate_bytes(std::uint64_t{1} << 62, kind));
    EXPECT_EQ(own.memory_statistics(kind).held_bytes, 0);
    EXPECT_ERROR(OUT_OF_MEMORY, "18446744073709551615 bytes", own.allocate_bytes(SIZE_MAX, kind));
    EXPECT_ERROR(OUT_OF_MEMORY, "more than 2^64 bytes", own.allocate<double>(SIZE_MAX / 4, kind));
    EXPECT_EQ(own.upload(counting(5), kind).read<int>(), counting(5));
  }
}

TEST_P(DevicePool, ADroppedBufferIsNotReusedWhileWorkNeedsIt) {
  const Buffer result = own.allocate<int>(100);
  const Gate gate(own.stream());
  own.stream().copy(result, own.upload(counting(100)));
  const Buffer next = own.upload(counting(100, 500));
  own.collect();
  gate.open();
  EXPECT_EQ(result.read<int>(), counting(100));
}

TEST_P(DevicePool, AStreamReusesItsOwnMemoryAtOnceAndOthersWaitForIt) {
  const Stream first = own.create_stream();
  const Stream second = own.create_stream();
  const Buffer results = own.allocate<int>(50);
  const Gate gate(first);
  for (int i = 0; i < 50; ++i) {
    const Buffer temporary = first.allocate(GANTRY_DTYPE_INT32, 1);
    first.fill(temporary, i + 1).copy(results.view(i, 1), temporary);
  }
  const Buffer inherited = first.allocate(GANTRY_DTYPE_INT32, 1);
  EXPECT_EQ(own.memory_statistics().held_buffers, 2);
  EXPECT_FALSE(second.fill(inherited, -1).query());
  gate.open();
  EXPECT_EQ(results.read<int>(), counting(50));
  EXPECT_THAT(inherited.read<int>(), ElementsAre(-1));
}

TEST_P(DevicePool, ALoopThatNeverWaitsStaysNearTheLimit) {
  constexpr std::uint64_t kSize = 1 << 18;
  own.set_cache_limit(4 * kSize);
  for (int i = 0; i < 100; ++i) {
    own.stream().fill(own.allocate<std::uint64_t>(kSize / 8), i);
    ASSERT_LE(own.memory_statistics().held_bytes, 6 * kSize);
  }
}

}  // namespace
}  // namespace gantry::conformance
