// Sharing with a host that uses Vulkan itself; see gantry/interop/vulkan.h.
#pragma once

#include <cstdint>

#include "gantry/interop/vulkan.h"
#include "gantry/runtime.hpp"

namespace gantry::interop::vulkan {

// `mutex` outlives Gantry's use of the queue.
template <typename Mutex>
gantry_vulkan_queue_lock lock_of(Mutex& mutex) {
  return {[](void* held) { static_cast<Mutex*>(held)->lock(); },
          [](void* held) { static_cast<Mutex*>(held)->unlock(); }, &mutex};
}

inline gantry_vulkan_device device(const Device& device) {
  return detail::result_of<gantry_vulkan_device>(gantry_vulkan_get_device, device.handle());
}
inline gantry_vulkan_queue queue(const Stream& stream) {
  return detail::result_of<gantry_vulkan_queue>(gantry_vulkan_get_queue, stream.handle());
}
inline gantry_vulkan_region region(const Buffer& buffer) {
  return detail::result_of<gantry_vulkan_region>(gantry_vulkan_get_region, buffer.handle());
}

inline Device adopt(const Runtime& runtime, const gantry_vulkan_device& device,
                    const gantry_vulkan_queue& queue) {
  return detail::make<Device>(gantry_vulkan_adopt, runtime.handle(), &device, &queue);
}
inline Stream adopt(const Device& device, const gantry_vulkan_queue& queue) {
  return detail::make<Stream>(gantry_vulkan_adopt_queue, device.handle(), &queue);
}
inline Buffer wrap(const Device& device, const gantry_vulkan_buffer& buffer, gantry_dtype dtype,
                   std::uint64_t count, gantry_release release = {}) {
  return detail::make<Buffer>(gantry_vulkan_wrap, device.handle(), &buffer, dtype, count, release);
}

}  // namespace gantry::interop::vulkan
