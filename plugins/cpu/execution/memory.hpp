// Host memory, as the CPU device's memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>

#include "gantry/plugin/command.h"

namespace gantry::cpu {

struct FreeMemory {
  void operator()(void* memory) const { std::free(memory); }
};

using Memory = std::unique_ptr<std::byte, FreeMemory>;

// Aligned to kAlignment. Throws if there is not enough.
Memory allocate_memory(std::uint64_t size);

// An allocation's handle is its address.
inline std::byte* address_of(const gantry_region& region) {
  return static_cast<std::byte*>(region.allocation) + region.offset;
}

// A thread's local memory and item storage. It only grows.
class Workspace {
 public:
  std::byte* reserve(std::uint64_t size) {
    if (size > size_) {
      memory_ = allocate_memory(size);
      size_ = size;
    }
    return memory_.get();
  }

 private:
  Memory memory_;
  std::uint64_t size_ = 0;
};

}  // namespace gantry::cpu
