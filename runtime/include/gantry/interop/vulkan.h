// Sharing devices, queues and buffers with a host that uses Vulkan itself; see gantry/c/interop.h.
// Vulkan counts no references, so what the host lends must outlive Gantry's use of it.
#ifndef GANTRY_INTEROP_VULKAN_H
#define GANTRY_INTEROP_VULKAN_H

#include <vulkan/vulkan.h>

#include "gantry/c/interop.h"

// NOLINTBEGIN(modernize-use-nullptr,performance-no-int-to-ptr): this is C, with native handles.

// Held by whoever submits to a queue. Gantry takes it on any thread, its own included, so the host
// must not call Gantry while holding it. Its layout never changes.
typedef struct gantry_vulkan_queue_lock {
  void (*lock)(void* user_data);
  void (*unlock)(void* user_data);
  void* user_data;
} gantry_vulkan_queue_lock;

// The instance is of Vulkan 1.2 or later, and comes from the system's loader.
typedef struct gantry_vulkan_device {
  VkInstance instance;
  VkPhysicalDevice physical_device;
  VkDevice device;
  // Those that were enabled, with their pNext chain. Gantry needs bufferDeviceAddress, shaderInt64
  // and timelineSemaphore, and uses no feature that is not stated here.
  const VkPhysicalDeviceFeatures2* features;
} gantry_vulkan_device;

typedef struct gantry_vulkan_queue {
  VkQueue queue;
  uint32_t family;
  gantry_vulkan_queue_lock lock;
} gantry_vulkan_queue;

typedef struct gantry_vulkan_region {
  VkBuffer buffer;
  VkDeviceSize offset;      // Of the first element, in `buffer`.
  VkDeviceAddress address;  // Of the first element.
} gantry_vulkan_region;

// A buffer of the host's, which is bound to memory, and the flags that the two were made with.
// Gantry needs device addresses in both, and the buffer as a transfer's source and destination.
typedef struct gantry_vulkan_buffer {
  VkBuffer buffer;
  VkBufferUsageFlags usage;
  VkMemoryAllocateFlags memory_flags;
} gantry_vulkan_buffer;

static inline gantry_error* gantry_vulkan_get_device(gantry_device* device,
                                                     gantry_vulkan_device* native) {
  const char* const names[] = {"instance", "physical_device", "device", "features"};
  uint64_t values[4] = {0, 0, 0, 0};
  for (int i = 0; i < 4; ++i) {
    gantry_error* error = gantry_device_native(device, names[i], false, &values[i]);
    if (error) return error;
  }
  native->instance = (VkInstance)(uintptr_t)values[0];
  native->physical_device = (VkPhysicalDevice)(uintptr_t)values[1];
  native->device = (VkDevice)(uintptr_t)values[2];
  native->features = (const VkPhysicalDeviceFeatures2*)(uintptr_t)values[3];
  return NULL;
}

// Gantry has recorded the barriers between its work and the host's, in both directions. Ask again
// before each submission that must follow new work on the stream.
static inline gantry_error* gantry_vulkan_get_queue(gantry_stream* stream,
                                                    gantry_vulkan_queue* native) {
  const char* const names[] = {"queue", "queue_family", "queue_lock"};
  uint64_t values[3] = {0, 0, 0};
  for (int i = 0; i < 3; ++i) {
    gantry_error* error = gantry_stream_native(stream, names[i], false, &values[i]);
    if (error) return error;
  }
  native->queue = (VkQueue)(uintptr_t)values[0];
  native->family = (uint32_t)values[1];
  native->lock = *(const gantry_vulkan_queue_lock*)(uintptr_t)values[2];
  return NULL;
}

static inline gantry_error* gantry_vulkan_get_region(gantry_buffer* buffer,
                                                     gantry_vulkan_region* region) {
  gantry_native_buffer handle = {0, 0};
  gantry_native_buffer start = {0, 0};
  gantry_error* error = gantry_buffer_native(buffer, "buffer", false, &handle);
  if (!error) error = gantry_buffer_native(buffer, "address", false, &start);
  if (error) return error;
  region->buffer = (VkBuffer)handle.value;
  region->offset = handle.offset;
  region->address = start.value + start.offset;
  return NULL;
}

// `queue` serves the device's default stream and all that Gantry creates.
static inline gantry_error* gantry_vulkan_adopt(gantry_runtime* runtime,
                                                const gantry_vulkan_device* native,
                                                const gantry_vulkan_queue* queue,
                                                gantry_device** device) {
  const gantry_native_handle given[] = {{"instance", (uintptr_t)native->instance},
                                        {"physical_device", (uintptr_t)native->physical_device},
                                        {"device", (uintptr_t)native->device},
                                        {"features", (uintptr_t)native->features},
                                        {"queue", (uintptr_t)queue->queue},
                                        {"queue_family", queue->family},
                                        {"queue_lock", (uintptr_t)&queue->lock}};
  const gantry_native_handles handles = {given, 7};
  return gantry_runtime_adopt(runtime, "vulkan", handles, device);
}

// `queue` is of the same family as the device's first.
static inline gantry_error* gantry_vulkan_adopt_queue(gantry_device* device,
                                                      const gantry_vulkan_queue* queue,
                                                      gantry_stream** stream) {
  const gantry_native_handle given[] = {{"queue", (uintptr_t)queue->queue},
                                        {"queue_family", queue->family},
                                        {"queue_lock", (uintptr_t)&queue->lock}};
  const gantry_native_handles handles = {given, 3};
  return gantry_device_adopt_stream(device, handles, stream);
}

static inline gantry_error* gantry_vulkan_wrap(gantry_device* device,
                                               const gantry_vulkan_buffer* native,
                                               gantry_dtype dtype, uint64_t count,
                                               gantry_release release, gantry_buffer** buffer) {
  const gantry_native_handle given[] = {{"buffer", (uint64_t)native->buffer},
                                        {"usage", native->usage},
                                        {"memory_flags", native->memory_flags}};
  const gantry_native_handles handles = {given, 3};
  return gantry_device_wrap(device, handles, dtype, count, release, buffer);
}

// NOLINTEND(modernize-use-nullptr,performance-no-int-to-ptr)

#endif  // GANTRY_INTEROP_VULKAN_H
