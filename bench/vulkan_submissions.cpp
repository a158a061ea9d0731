// What Vulkan launches save by sharing submissions. "Time" includes the device's work; "CPU" is
// what the launching thread spends.
#include <benchmark/benchmark.h>

#include <vector>

#include "gantry/gantry.hpp"
#include "gantry/interop/vulkan.hpp"

namespace {

namespace vk = gantry::interop::vulkan;

constexpr int kInARow = 1000;

const gantry::Device& vulkan_device() {
  static const gantry::Device opened = gantry::Runtime().device("vulkan");
  return opened;
}

void launches(benchmark::State& state, bool submits_each) {
  const gantry::Device& device = vulkan_device();
  const gantry::Stream stream = device.create_stream();
  const gantry::Buffer x = device.upload(std::vector<int>(1));
  const gantry::Kernel add = device.build("kernel void add(global int* x) { ++*x; }").kernel("add");
  stream.launch(add, {.global = {1}}, x).wait();
  while (state.KeepRunningBatch(kInARow)) {
    for (int i = 0; i < kInARow; ++i) {
      stream.launch(add, {.global = {1}}, x);
      if (submits_each) vk::queue(stream);
    }
    stream.wait();
  }
}

// The least that a submission can cost: its one command was recorded beforehand.
void bare_submissions(benchmark::State& state) {
  const gantry::Stream stream = vulkan_device().create_stream();
  const gantry::Buffer x = vulkan_device().allocate<int>(1);
  VkDevice device = vk::device(vulkan_device()).device;
  const gantry_vulkan_queue queue = vk::queue(stream);

  VkCommandPoolCreateInfo pool_info{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
  pool_info.queueFamilyIndex = queue.family;
  VkCommandBufferAllocateInfo wanted{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO};
  wanted.commandBufferCount = 1;
  vkCreateCommandPool(device, &pool_info, nullptr, &wanted.commandPool);
  VkCommandBuffer fill = VK_NULL_HANDLE;
  vkAllocateCommandBuffers(device, &wanted, &fill);
  const VkCommandBufferBeginInfo reusable{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                          VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
  vkBeginCommandBuffer(fill, &reusable);
  vkCmdFillBuffer(fill, vk::region(x).buffer, 0, sizeof(int), 0);
  vkEndCommandBuffer(fill);

  VkSubmitInfo once{VK_STRUCTURE_TYPE_SUBMIT_INFO};
  once.commandBufferCount = 1;
  once.pCommandBuffers = &fill;
  while (state.KeepRunningBatch(kInARow)) {
    queue.lock.lock(queue.lock.user_data);
    for (int i = 0; i < kInARow; ++i) vkQueueSubmit(queue.queue, 1, &once, VK_NULL_HANDLE);
    queue.lock.unlock(queue.lock.user_data);
    stream.wait();
  }
  vkDestroyCommandPool(device, wanted.commandPool, nullptr);
}

}  // namespace

BENCHMARK_CAPTURE(launches, sharing_submissions, false)->UseRealTime();
BENCHMARK_CAPTURE(launches, submitted_one_by_one, true)->UseRealTime();
BENCHMARK(bare_submissions)->UseRealTime();
