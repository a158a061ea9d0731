#include "device/memory.hpp"

#include <algorithm>
#include <bit>
#include <functional>

#include "gantry/sdk/rounding.hpp"

namespace gantry::vulkan {
namespace {

// Enough for any type and any descriptor.
constexpr std::uint64_t kBufferAlignment = 256;
constexpr std::uint64_t kSmallestSharedBlock = std::uint64_t{16} << 20;
// A buffer larger than this part of a shared block gets a block of its own.
constexpr std::uint64_t kLargestShare = 4;

constexpr VkBufferUsageFlags kBufferUsage =
    VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
    VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
    VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT;

}  // namespace

VkDeviceAddress address_of(const Context& context, VkBuffer buffer) {
  const VkBufferDeviceAddressInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                       .buffer = buffer};
  return context.vkGetBufferDeviceAddress(context.device(), &info);
}

std::unique_ptr<Allocation> Allocator::allocate(gantry_memory_kind kind, std::uint64_t size) {
  const PhysicalDevice& physical = context_.physical();
  if (size > physical.max_buffer_size) fail(VK_ERROR_OUT_OF_DEVICE_MEMORY, "allocate memory");
  const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .size = std::max<std::uint64_t>(size, 1),
                                .usage = kBufferUsage};
  Owned<VkBuffer> buffer(context_, context_.vkCreateBuffer, info, context_.vkDestroyBuffer,
                         "create a buffer");
  VkBuffer handle = buffer.get();
  VkMemoryRequirements needs{};
  context_.vkGetBufferMemoryRequirements(context_.device(), handle, &needs);
  const std::optional<std::uint32_t> type = physical.memory_type(kind, needs.memoryTypeBits);
  if (!type) fail(VK_ERROR_OUT_OF_DEVICE_MEMORY, "find memory for a buffer");

  const bool is_mapped = kind == GANTRY_MEMORY_PINNED || physical.is_host_memory(*type);
  const Span span =
      reserve(*type, is_mapped, needs.size, std::max(needs.alignment, kBufferAlignment));
  auto allocation = std::make_unique<Allocation>(*this, std::move(buffer), span);
  check(
      context_.vkBindBufferMemory(context_.device(), handle, span.block->memory.get(), span.offset),
      "bind a buffer to memory");
  static_cast<Buffer&>(*allocation) = {
      .handle = handle,
      .usage = kBufferUsage,
      .address = address_of(context_, handle),
      .host = is_mapped ? span.block->host + span.offset : nullptr};
  return allocation;
}

bool Allocator::has_mapped(const void* address) {
  const std::scoped_lock lock(mutex_);
  const std::less<const void*> is_below;
  return std::ranges::any_of(blocks_, [&](const Block& block) {
    return block.host != nullptr && !is_below(address, block.host) &&
           is_below(address, block.host + block.size);
  });
}

Allocator::Span Allocator::reserve(std::uint32_t type, bool is_mapped, std::uint64_t size,
                                   std::uint64_t alignment) {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t shared_size = shared_block_size(type);
  const bool shares = size <= shared_size / kLargestShare;
  if (shares) {
    size = align_up(size, kBufferAlignment);  // So that no sliver is left to search through.
    for (auto block = blocks_.begin(); block != blocks_.end(); ++block) {
      if (block->type != type || (block->host != nullptr) != is_mapped) continue;
      if (const auto offset = block->take(size, alignment)) return {block, *offset, size};
    }
  }
  // When memory is short, what is asked for may still fit where a shared block does not.
  if (!shares || add_block(type, is_mapped, shared_size) != VK_SUCCESS) {
    check(add_block(type, is_mapped, size), "allocate memory");
  }
  return {blocks_.begin(), blocks_.front().take(size, alignment).value(), size};
}

void Allocator::release(const Span& span) {
  const std::scoped_lock lock(mutex_);
  Block& block = *span.block;
  block.give_back(span.offset, span.size);
  const auto [start, end] = *block.gaps.begin();
  if (end - start < block.size) return;
  heap_use_[heap_of(block.type)] -= block.size;
  blocks_.erase(span.block);
}

// Drivers need not check either limit, and some let a heap overflow into swap.
VkResult Allocator::add_block(std::uint32_t type, bool is_mapped, std::uint64_t size) {
  const PhysicalDevice& physical = context_.physical();
  const std::uint32_t heap = heap_of(type);
  if (blocks_.size() >= physical.limits().maxMemoryAllocationCount)
    return VK_ERROR_TOO_MANY_OBJECTS;
  if (size > physical.memory.memoryHeaps[heap].size - heap_use_[heap]) {
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  }

  const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, size, type};
  VkDevice device = context_.device();
  VkDeviceMemory memory = VK_NULL_HANDLE;
  VkResult result = context_.vkAllocateMemory(device, &info, nullptr, &memory);
  if (result != VK_SUCCESS) return result;
  Owned<VkDeviceMemory> owned(device, memory, context_.vkFreeMemory);
  void* host = nullptr;
  if (is_mapped) result = context_.vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &host);
  if (result != VK_SUCCESS) return result;

  blocks_.push_front({std::move(owned), type, size, static_cast<std::byte*>(host), {{0, size}}});
  heap_use_[heap] += size;
  return VK_SUCCESS;
}

// Large enough that buffers with blocks of their own fill the heap with half the allowed count.
std::uint64_t Allocator::shared_block_size(std::uint32_t type) const {
  const PhysicalDevice& physical = context_.physical();
  const std::uint64_t heap_size = physical.memory.memoryHeaps[heap_of(type)].size;
  const std::uint64_t least =
      heap_size / physical.limits().maxMemoryAllocationCount * 2 * kLargestShare;
  return std::max(std::bit_ceil(least), kSmallestSharedBlock);
}

std::uint32_t Allocator::heap_of(std::uint32_t type) const {
  return context_.physical().memory.memoryTypes[type].heapIndex;
}

std::optional<std::uint64_t> Allocator::Block::take(std::uint64_t length, std::uint64_t alignment) {
  for (const auto& gap : gaps) {
    const auto [start, end] = gap;
    const std::uint64_t offset = align_up(start, alignment);
    if (offset + length > end) continue;
    gaps.erase(start);
    if (start < offset) gaps.emplace(start, offset);
    if (offset + length < end) gaps.emplace(offset + length, end);
    return offset;
  }
  return std::nullopt;
}

void Allocator::Block::give_back(std::uint64_t offset, std::uint64_t length) {
  std::uint64_t end = offset + length;
  if (const auto following = gaps.extract(end)) end = following.mapped();
  const auto next = gaps.lower_bound(offset);
  if (next != gaps.begin() && std::prev(next)->second == offset) {
    std::prev(next)->second = end;
  } else {
    gaps.emplace_hint(next, offset, end);
  }
}

Allocator::Allocation::~Allocation() {
  buffer_ = {};
  allocator_.release(span_);
}

}  // namespace gantry::vulkan
