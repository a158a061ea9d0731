// Memory on the device, pinned on the host, or lent by the host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "context.hpp"
#include "gantry/plugin/command.h"

namespace gantry::cuda {

// What gantry_region::allocation points to.
class Allocation {
 public:
  static std::unique_ptr<Allocation> on_device(const Context& context, std::uint64_t size);
  static std::unique_ptr<Allocation> pinned(const Context& context, std::uint64_t size);
  // Refuses what the context's kernels cannot reach, or is smaller than `size`.
  static std::unique_ptr<Allocation> borrowed(const Context& context, CUdeviceptr pointer,
                                              std::uint64_t size);

  explicit Allocation(const Context& context)
      : on_device_(context, context.driver().cuMemFree),
        on_host_(context, context.driver().cuMemFreeHost) {}

  CUdeviceptr address() const { return address_; }  // Where kernels and copies find it.
  void* host_address() const { return on_host_.get(); }

 private:
  Owned<CUdeviceptr> on_device_;
  Owned<void*> on_host_;
  CUdeviceptr address_ = 0;
};

inline std::uint64_t address_of(const gantry_region& region) {
  return static_cast<const Allocation*>(region.allocation)->address() + region.offset;
}

// The address of an operand of a library's. Wrapped memory may start inside a complex number, and
// reading it there would end CUDA for the process, so that is refused.
std::uint64_t aligned_address_of(const gantry_region& region, std::size_t alignment,
                                 const char* operation);

}  // namespace gantry::cuda
