// Buffers, and the blocks of memory that they share: a driver may allow only 4,096 allocations.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "device/context.hpp"
#include "gantry/plugin/command.h"

namespace gantry::vulkan {

// What gantry_region::allocation points to. Wrapped memory is no more than this.
struct Buffer {
  VkBuffer handle = VK_NULL_HANDLE;
  VkBufferUsageFlags usage = 0;
  VkDeviceAddress address = 0;
  std::byte* host = nullptr;  // Null if the host does not see it.
};

inline const Buffer& buffer_of(const gantry_region& region) {
  return *static_cast<const Buffer*>(region.allocation);
}

inline gantry_region part_of(const gantry_region& region, std::uint64_t offset,
                             std::uint64_t size) {
  return {region.allocation, region.offset + offset, size};
}

inline std::uint64_t address_of(const gantry_region& region) {
  return buffer_of(region).address + region.offset;
}

VkDeviceAddress address_of(const Context& context, VkBuffer buffer);

// May be used from several threads at once.
class Allocator {
 public:
  class Allocation;

  explicit Allocator(const Context& context) : context_(context) {}

  std::unique_ptr<Allocation> allocate(gantry_memory_kind kind, std::uint64_t size);
  // Whether the device can write what is at this address of the host's.
  bool has_mapped(const void* address);

 private:
  struct Block {
    // The offset of `length` bytes that were free, if any.
    std::optional<std::uint64_t> take(std::uint64_t length, std::uint64_t alignment);
    void give_back(std::uint64_t offset, std::uint64_t length);

    Owned<VkDeviceMemory> memory;
    std::uint32_t type;
    std::uint64_t size;
    std::byte* host = nullptr;
    std::map<std::uint64_t, std::uint64_t> gaps;  // From each start to its end.
  };
  using Blocks = std::list<Block>;

  struct Span {
    Blocks::iterator block;
    std::uint64_t offset;
    std::uint64_t size;
  };

  Span reserve(std::uint32_t type, bool is_mapped, std::uint64_t size, std::uint64_t alignment);
  void release(const Span& span);
  VkResult add_block(std::uint32_t type, bool is_mapped, std::uint64_t size);
  std::uint64_t shared_block_size(std::uint32_t type) const;
  std::uint32_t heap_of(std::uint32_t type) const;

  const Context& context_;
  std::mutex mutex_;
  Blocks blocks_;
  std::array<std::uint64_t, VK_MAX_MEMORY_HEAPS> heap_use_{};
};

// Each has a VkBuffer of its own, which the host may be given.
class Allocator::Allocation : public Buffer {
 public:
  Allocation(Allocator& allocator, Owned<VkBuffer> buffer, const Span& span)
      : allocator_(allocator), buffer_(std::move(buffer)), span_(span) {}
  ~Allocation();

  gantry_region region(std::uint64_t offset, std::uint64_t size) {
    return {static_cast<Buffer*>(this), offset, size};
  }

 private:
  Allocator& allocator_;
  Owned<VkBuffer> buffer_;
  Span span_;
};

using Allocation = Allocator::Allocation;

}  // namespace gantry::vulkan
