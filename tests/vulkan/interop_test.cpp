// Sharing with a host that uses Vulkan itself.
#include <functional>
#include <mutex>

#include "gantry/interop/vulkan.hpp"
#include "vulkan_test.hpp"

namespace gantry::test {
namespace {

namespace vk = interop::vulkan;

constexpr VkBufferUsageFlags kCopyUsage =
    VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
constexpr VkBufferUsageFlags kWrappableUsage =
    kCopyUsage | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;

// Records commands and submits them under the queue's lock, without waiting.
class HostCommands {
 public:
  HostCommands(VkDevice device, const gantry_vulkan_queue& queue,
               const std::function<void(VkCommandBuffer)>& record)
      : device_(device) {
    const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0,
                                       queue.family};
    vkCreateCommandPool(device, &pool, nullptr, &pool_);
    const VkCommandBufferAllocateInfo one{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                          .commandPool = pool_,
                                          .commandBufferCount = 1};
    VkCommandBuffer commands = VK_NULL_HANDLE;
    vkAllocateCommandBuffers(device, &one, &commands);
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    vkBeginCommandBuffer(commands, &begin);
    record(commands);
    vkEndCommandBuffer(commands);
    const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                              .commandBufferCount = 1,
                              .pCommandBuffers = &commands};
    queue.lock.lock(queue.lock.user_data);
    EXPECT_EQ(vkQueueSubmit(queue.queue, 1, &submit, VK_NULL_HANDLE), VK_SUCCESS);
    queue.lock.unlock(queue.lock.user_data);
  }
  ~HostCommands() { vkDestroyCommandPool(device_, pool_, nullptr); }

 private:
  VkDevice device_;
  VkCommandPool pool_ = VK_NULL_HANDLE;
};

// A device with only the features that Gantry must have, and one buffer that the host sees.
class HostDevice {
 public:
  explicit HostDevice(const gantry_vulkan_device& like) : native_(like) {
    features_.features.shaderInt64 = VK_TRUE;
    native_.features = &features_;
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                        .queueCount = 1,
                                        .pQueuePriorities = &priority};
    const VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features_, 0, 1, &queue};
    EXPECT_EQ(vkCreateDevice(like.physical_device, &info, nullptr, &native_.device), VK_SUCCESS);
    vkGetDeviceQueue(native_.device, 0, 0, &queue_.queue);
    create_buffer();
  }
  ~HostDevice() {
    vkDestroyBuffer(native_.device, buffer_.buffer, nullptr);
    vkFreeMemory(native_.device, memory_, nullptr);
    vkDestroyDevice(native_.device, nullptr);
  }

  const gantry_vulkan_device& native() const { return native_; }
  const gantry_vulkan_queue& queue() const { return queue_; }
  const gantry_vulkan_buffer& buffer() const { return buffer_; }
  std::span<int> contents() const { return {static_cast<int*>(mapped_), 4}; }
  int locks_taken() const { return locks_taken_; }

  void lock() {
    mutex_.lock();
    ++locks_taken_;
  }
  void unlock() { mutex_.unlock(); }

 private:
  void create_buffer() {
    const VkBufferCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = 16, .usage = buffer_.usage};
    vkCreateBuffer(native_.device, &info, nullptr, &buffer_.buffer);
    VkMemoryRequirements needs{};
    vkGetBufferMemoryRequirements(native_.device, buffer_.buffer, &needs);
    VkPhysicalDeviceMemoryProperties memory{};
    vkGetPhysicalDeviceMemoryProperties(native_.physical_device, &memory);
    std::uint32_t type = 0;
    while ((memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) == 0)
      ++type;
    const VkMemoryAllocateFlagsInfo flags{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                          buffer_.memory_flags};
    const VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags,
                                          needs.size, type};
    vkAllocateMemory(native_.device, &allocation, nullptr, &memory_);
    vkBindBufferMemory(native_.device, buffer_.buffer, memory_, 0);
    vkMapMemory(native_.device, memory_, 0, VK_WHOLE_SIZE, 0, &mapped_);
  }

  VkPhysicalDeviceTimelineSemaphoreFeatures timelines_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, nullptr, VK_TRUE};
  VkPhysicalDeviceBufferDeviceAddressFeatures addresses_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES, &timelines_, VK_TRUE};
  VkPhysicalDeviceFeatures2 features_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &addresses_};
  gantry_vulkan_device native_;
  std::mutex mutex_;
  std::atomic<int> locks_taken_ = 0;
  gantry_vulkan_queue queue_{.lock = vk::lock_of(*this)};
  gantry_vulkan_buffer buffer_{.usage = kWrappableUsage,
                               .memory_flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  VkDeviceMemory memory_ = VK_NULL_HANDLE;
  void* mapped_ = nullptr;
};

using VulkanInterop = VulkanTest;

TEST_F(VulkanInterop, TheHostsWorkGoesBetweenGantrys) {
  const Kernel add = kernel(kAddOne);
  const Buffer x = device().upload(counting(4));
  const gantry_vulkan_region first = vk::region(x);
  const gantry_vulkan_region third = vk::region(x.view(2, 2));
  EXPECT_EQ(third.address, first.address + 8);
  const auto copy_half = [&](VkCommandBuffer commands) {
    const VkBufferCopy extent{first.offset, third.offset, 8};
    vkCmdCopyBuffer(commands, first.buffer, third.buffer, 1, &extent);
  };
  for (int i = 0; i < 10; ++i) stream().launch(add, {.global = {4}}, x);
  const HostCommands between(vk::device(device()).device, vk::queue(stream()), copy_half);
  stream().launch(add, {.global = {1}}, x).wait();
  EXPECT_THAT(x.read<int>(), ElementsAre(11, 11, 10, 11));
}

TEST_F(VulkanInterop, TheHostsDeviceAndBufferAreUsedAndLeftWhole) {
  for (int round = 0; round < 2; ++round) {
    HostDevice host(vk::device(device()));
    std::ranges::copy(counting(4), host.contents().begin());
    {
      const Runtime borrower;
      const Device adopted = vk::adopt(borrower, host.native(), host.queue());
      EXPECT_EQ(vk::device(adopted).device, host.native().device);
      const Buffer x = vk::wrap(adopted, host.buffer(), GANTRY_DTYPE_INT32, 4);
      const Kernel add = adopted.build(kAddOne).kernel("k");
      adopted.stream().launch(add, {.global = {4}}, x).wait();
      const Stream second = vk::adopt(adopted, host.queue());
      second.launch(add, {.global = {2}}, x.view(1, 2)).wait();
      EXPECT_THAT(x.read<int>(), ElementsAre(1, 3, 4, 4));

      const HostCommands last(host.native().device, host.queue(), [&](VkCommandBuffer commands) {
        vkCmdFillBuffer(commands, host.buffer().buffer, 0, 4, 9);
      });
      second.wait();
      borrower.remove_device(adopted);
    }
    EXPECT_THAT(std::vector(host.contents().begin(), host.contents().end()),
                ElementsAre(9, 3, 4, 4));
    EXPECT_GE(host.locks_taken(), 4);
  }
}

TEST_F(VulkanInterop, FeaturesThatTheHostDidNotEnableAreNotUsed) {
  const HostDevice host(vk::device(device()));
  const Runtime borrower;
  const Device adopted = vk::adopt(borrower, host.native(), host.queue());
  EXPECT_FALSE(adopted.supports(GANTRY_FEATURE_FP64));
  const Buffer x = adopted.upload(std::vector{2.F, 3.F});
  const Program program =
      adopted.build(R"(kernel void power(global float* x) { x[0] = pow(x[0], x[1]); }
    kernel void bytes(global char* x) { x[0] = x[5]; })",
                    {}, "k.cl");
  adopted.stream().launch(program.kernel("power"), {.global = {1}}, x);
  EXPECT_FLOAT_EQ(x.read<float>()[0], 8);
  EXPECT_THAT(
      failure_of([&] { adopted.stream().launch(program.kernel("bytes"), {.global = {1}}, x); }),
      AllOf(HasSubstr("k.cl:2"), HasSubstr("shaderInt8"), HasSubstr(adopted.name())));
}

TEST_F(VulkanInterop, WhatHasNoAddressesIsRefusedWithTheReason) {
  const HostDevice host(vk::device(device()));
  const Runtime borrower;
  const VkPhysicalDeviceFeatures2 none{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  gantry_vulkan_device plain = host.native();
  plain.features = &none;
  EXPECT_THAT(failure_of([&] { vk::adopt(borrower, plain, host.queue()); }),
              HasSubstr("bufferDeviceAddress"));
  EXPECT_THAT(failure_of([&] { vk::adopt(borrower, host.native(), {host.queue().queue}); }),
              HasSubstr("lock"));

  const Device adopted = vk::adopt(borrower, host.native(), host.queue());
  const auto refusal = [&](VkBufferUsageFlags usage, VkMemoryAllocateFlags flags,
                           std::uint64_t count) {
    return failure_of([&] {
      vk::wrap(adopted, {host.buffer().buffer, usage, flags}, GANTRY_DTYPE_INT32, count);
    });
  };
  constexpr VkMemoryAllocateFlags kAddressed = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
  EXPECT_THAT(refusal(kCopyUsage, kAddressed, 4), HasSubstr("SHADER_DEVICE_ADDRESS"));
  EXPECT_THAT(refusal(kWrappableUsage, 0, 4), HasSubstr("MEMORY_ALLOCATE_DEVICE_ADDRESS"));
  EXPECT_THAT(refusal(kWrappableUsage, kAddressed, 1 << 20), HasSubstr("at most"));
}

}  // namespace
}  // namespace gantry::test
