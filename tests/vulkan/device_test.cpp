// Listing, memory, batches and lost devices.
#include <atomic>
#include <chrono>
#include <thread>

#include "vulkan_test.hpp"

namespace gantry::test {
namespace {

using VulkanDevice = VulkanTest;

TEST_F(VulkanDevice, ListingCreatesNone) {
  const int before = disguise().devices_created;
  for (const DeviceInfo& listed : runtime().list_devices("vulkan")) {
    EXPECT_EQ(listed->is_software, listed->kind == GANTRY_DEVICE_CPU);
    EXPECT_THAT(listed->toolkit_version, HasSubstr("Vulkan 1."));
    EXPECT_GT(listed->total_memory, 0);
  }
  EXPECT_EQ(disguise().devices_created, before);
  device();
  EXPECT_EQ(disguise().devices_created, before + 1);
}

TEST_F(VulkanDevice, OneWithoutAddressesIsUnusable) {
  disguise().lacks_addresses = true;
  EXPECT_THAT(runtime().list_devices("vulkan").at(0)->unusable_reason,
              HasSubstr("bufferDeviceAddress"));
  EXPECT_THAT(failure_of([&] { device(); }), HasSubstr("bufferDeviceAddress"));
}

TEST_F(VulkanDevice, SmallBuffersShareAllocationsAndNoBytes) {
  disguise().is_discrete = true;
  const int before = disguise().allocations;
  std::vector<Buffer> buffers(6000);
  for (const int step : {1, 3}) {  // The second pass reuses gaps.
    for (std::size_t i = 0; i < buffers.size(); i += step) buffers[i] = {};
    device().collect();
    for (std::size_t i = 0; i < buffers.size(); i += step) {
      buffers[i] = device().allocate<int>(1 + (i * step * 37) % 900);
      stream().fill(buffers[i], static_cast<int>(i));
    }
    stream().wait();
  }
  for (std::size_t i = 0; i < buffers.size(); i += 7) ASSERT_THAT(buffers[i].read<int>(), Each(i));
  EXPECT_LT(disguise().allocations - before, 20);
}

TEST_F(VulkanDevice, TransfersLargerThanTheStagesArriveWhole) {
  disguise().is_discrete = true;
  ASSERT_FALSE(device().supports(GANTRY_FEATURE_HOST_MAPPING));
  const std::vector<int> sent = counting((13 << 18) + 5);
  std::vector<int> received(sent.size());
  const Buffer buffer = device().allocate<int>(sent.size() + 3).view(3, sent.size());
  stream().upload(buffer, sent).download(buffer, received).wait();
  EXPECT_TRUE(received == sent);
}

TEST_F(VulkanDevice, LaunchesAreSplitAtTheGroupLimits) {
  disguise().is_discrete = true;
  const auto [x, y, z] = kDisguisedGroupCounts;
  const Sizes global{2 * (x + 1), y + 2, 2 * z + 1};
  const std::size_t count = global[0] * global[1] * global[2];
  const Buffer out = device().allocate<int>(count);
  const Kernel number = kernel(R"(kernel void k(global int* out) {
    int row = get_group_id(2) * get_num_groups(1) + get_group_id(1);
    out[row * get_global_size(0) + get_global_id(0)] =
        2 * (row * get_num_groups(0) + get_group_id(0)) + get_local_id(0);
  })");
  stream().launch(number, {.global = global, .local = {2, 1, 1}}, out);
  EXPECT_TRUE(out.read<int>() == counting(count));
}

TEST_F(VulkanDevice, LaunchesInARowShareSubmissions) {
  constexpr int kLaunches = 1000;
  const Kernel add = kernel(kAddOne);
  const Buffer x = device().upload(std::vector<int>(4));
  stream().launch(add, {.global = {4}}, x).wait();
  const int before = disguise().submissions;
  for (int i = 1; i < kLaunches; ++i) stream().launch(add, {.global = {4}}, x);
  EXPECT_THAT(x.read<int>(), Each(kLaunches));
  EXPECT_LT(disguise().submissions - before, kLaunches / 2);
}

TEST_F(VulkanDevice, AShortRowOfLaunchesStartsBeforeItsEnd) {
  const Kernel add = kernel(kAddOne);
  const Buffer x = device().upload(std::vector<int>(4));
  stream().launch(add, {.global = {4}}, x).wait();
  const int before = disguise().submissions;
  for (int i = 0; i < 40; ++i) stream().launch(add, {.global = {4}}, x);
  EXPECT_GE(disguise().submissions - before, 3);
  EXPECT_THAT(x.read<int>(), Each(41));
}

TEST_F(VulkanDevice, ADryRunLeavesNothingToCompile) {
  const Kernel reverse = kernel(R"(kernel void k(global int* x, local int* shared) {
    shared[get_local_id(0)] = x[get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_local_id(0)] = shared[3 - get_local_id(0)];
  })");
  const Buffer x = device().upload(counting(4));
  const Range range{.global = {4}, .local = {4}};
  Arguments arguments;
  arguments.add(x);
  arguments.add(Local{16});
  stream().dry_run(reverse, range, arguments);
  const int before = disguise().pipelines;
  stream().launch(reverse, range, arguments);
  EXPECT_THAT(x.read<int>(), ElementsAre(3, 2, 1, 0));
  EXPECT_EQ(disguise().pipelines, before);
}

TEST_F(VulkanDevice, BatchedWorkRunsWithNoWait) {
  const Kernel add = kernel(kAddOne);
  const Buffer x = device().upload(std::vector{0}, GANTRY_MEMORY_PINNED);
  const std::atomic_ref<int> count(*static_cast<int*>(x.host_address()));
  for (int i = 0; i < 5; ++i) stream().launch(add, {.global = {1}}, x);
  for (int i = 0; i < 10'000 && count != 5; ++i)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  EXPECT_EQ(count, 5);
}

TEST_F(VulkanDevice, ALostDeviceFailsEveryWaitEvenIfTheDriverSaysNothing) {
  const Buffer x = device().upload(counting(4));
  disguise().is_lost = true;
  stream().fill(x, 7);
  EXPECT_THAT(failure_of([&] { stream().wait(); }), HasSubstr("device was lost"));
  disguise().is_lost = false;
  EXPECT_THAT(failure_of([&] { stream().fill(x, 7).wait(); }), HasSubstr("device was lost"));
}

TEST_F(VulkanDevice, AWaitThatSucceedsWithNoProgressMeansALostDevice) {
  const Buffer x = device().upload(counting(4));
  disguise().counts_nothing = true;
  EXPECT_THAT(failure_of([&] { stream().fill(x, 7).wait(); }), HasSubstr("device was lost"));
}

TEST_F(VulkanDevice, AWaitOutlastsTheDriversTimeouts) {
  const Buffer x = device().allocate<int>(1 << 22, GANTRY_MEMORY_PINNED);
  disguise().early_timeouts = 3;
  stream().fill(x, 7).wait();
  EXPECT_EQ(static_cast<const int*>(x.host_address())[(1 << 22) - 1], 7);
}

}  // namespace
}  // namespace gantry::test
