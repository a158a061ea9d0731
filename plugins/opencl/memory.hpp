// Memory on the device, pinned on the host, or lent by the host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>

#include "context.hpp"
#include "gantry/plugin/device.h"

namespace gantry::opencl {

// What gantry_region::allocation points to.
//
// Pinned memory stays mapped for the host, and OpenCL lets no command use a mapped buffer. So it
// serves as the host's side of reads and writes, and other commands work on a twin on the device.
class Allocation {
 public:
  Allocation(const Context& context, gantry_memory_kind kind, std::uint64_t size);
  // Takes a reference. Refuses a buffer of another context, a smaller one, or a misaligned one.
  Allocation(const Context& context, cl_mem borrowed, std::uint64_t size);
  ~Allocation();
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;

  std::uint64_t id() const { return id_; }
  std::byte* host_address() const { return host_address_; }  // Null unless pinned.
  // What commands work on. A twin is made at the first call.
  cl_mem buffer();
  // `offset` is a multiple of the device's base alignment.
  Owned<cl_mem> sub_buffer(std::uint64_t offset, std::uint64_t size);
  // The set of gantry_access that its flags allow kernels.
  std::uint32_t kernel_access() const { return kernel_access_; }

 private:
  Owned<cl_mem> create_on_device() const;

  const Context& context_;
  std::uint64_t id_ = context_.new_id();
  std::uint64_t size_;
  std::uint32_t kernel_access_ = GANTRY_ACCESS_READ | GANTRY_ACCESS_WRITE;
  Owned<cl_mem> on_device_{nullptr, nullptr};
  Owned<cl_mem> mapped_{nullptr, nullptr};
  std::byte* host_address_ = nullptr;
  std::mutex twin_mutex_;
};

// Null for a null buffer.
inline Allocation* allocation_of(const gantry_region& region) {
  return static_cast<Allocation*>(region.allocation);
}

inline cl_mem buffer_of(const gantry_region& region) {
  return region.allocation ? allocation_of(region)->buffer() : nullptr;
}

inline std::uint64_t id_of(const gantry_region& region) {
  return region.allocation ? allocation_of(region)->id() : 0;
}

// Where the host sees `region`, or null unless it is pinned.
inline std::byte* pinned_address(const gantry_region& region) {
  const Allocation* allocation = allocation_of(region);
  return allocation && allocation->host_address() ? allocation->host_address() + region.offset
                                                  : nullptr;
}

}  // namespace gantry::opencl
