// One allocation: of the backend's, of ordinary host memory, or lent by the host.
#pragma once

#include <atomic>
#include <cstdint>

#include "gantry/plugin/device.h"
#include "memory/usage.hpp"

namespace gantry::core {

// That of the widest OpenCL C type.
inline constexpr std::uint64_t kBlockAlignment = 128;

struct Block : Resource {
  gantry_allocation allocation{};
  std::uint64_t size = 0;
  gantry_memory_kind kind = GANTRY_MEMORY_DEVICE;
  std::uint64_t address = 0;  // Zero if it is not known.
  bool is_wrapped = false;
  bool is_temporary = false;              // See memory/temporary.hpp.
  std::atomic<bool> is_exported = false;  // The host has a native handle, which it could wrap.
  // If it was reused in stream order: the previous owner's last use, which other queues wait for.
  Use inherited;
};

[[noreturn]] void refuse_temporary(const Block& block);

// Throws if the block, which may be null, only stands for memory that a graph will find.
inline void check_has_memory(const Block* block) {
  if (block != nullptr && block->is_temporary) refuse_temporary(*block);
}

enum class Overlap { No, Perhaps, Yes };

// The host can wrap any memory that it has a handle of, and can wrap it twice.
inline Overlap overlap(const Block& a, const gantry_region& in_a, const Block& b,
                       const gantry_region& in_b) {
  if (&a != &b) {
    if (!a.is_wrapped && !b.is_wrapped) return Overlap::No;
    if (a.address == 0 || b.address == 0) {
      const bool host_has_both = (a.is_wrapped || a.is_exported) && (b.is_wrapped || b.is_exported);
      return host_has_both ? Overlap::Perhaps : Overlap::No;
    }
  }
  const std::uint64_t start_a = a.address + in_a.offset;
  const std::uint64_t start_b = b.address + in_b.offset;
  return start_a < start_b + in_b.size && start_b < start_a + in_a.size ? Overlap::Yes
                                                                        : Overlap::No;
}

}  // namespace gantry::core
