// gantry/c/buffer.h.
#include "gantry/c/buffer.h"

#include <memory>

#include "api/objects.hpp"

using namespace gantry::core;

gantry_error* gantry_device_allocate(gantry_device* device, gantry_memory_kind kind,
                                     gantry_dtype dtype, uint64_t count, gantry_buffer** buffer) {
  return guard(buffer,
               [&] { return Ref<Buffer>::make(object(device), kind, dtype, count).leak(); });
}

gantry_error* gantry_stream_allocate(gantry_stream* stream, gantry_dtype dtype, uint64_t count,
                                     gantry_buffer** buffer) {
  return guard(buffer, [&] {
    const Stream& order = object(stream);
    return Ref<Buffer>::make(order.device(), GANTRY_MEMORY_DEVICE, dtype, count, &order.queue())
        .leak();
  });
}

gantry_error* gantry_buffer_view(gantry_buffer* buffer, uint64_t offset, uint64_t count,
                                 gantry_buffer** view) {
  return guard(view, [&] { return object(buffer).view(offset, count).leak(); });
}

gantry_error* gantry_buffer_reinterpret(gantry_buffer* buffer, gantry_dtype dtype,
                                        gantry_buffer** view) {
  return guard(view, [&] { return object(buffer).reinterpret(dtype).leak(); });
}

gantry_device* gantry_buffer_device(const gantry_buffer* buffer) {
  return property<Device*>(buffer, nullptr, [](Buffer& b) { return &b.device(); });
}

gantry_memory_kind gantry_buffer_kind(const gantry_buffer* buffer) {
  return property(buffer, GANTRY_MEMORY_DEVICE, [](Buffer& b) { return b.kind(); });
}

gantry_dtype gantry_buffer_dtype(const gantry_buffer* buffer) {
  return property(buffer, GANTRY_DTYPE_NONE, [](Buffer& b) { return b.dtype(); });
}

uint64_t gantry_buffer_count(const gantry_buffer* buffer) {
  return property(buffer, uint64_t{0}, [](Buffer& b) { return b.count(); });
}

uint64_t gantry_buffer_bytes(const gantry_buffer* buffer) {
  return property(buffer, uint64_t{0}, [](Buffer& b) { return b.bytes(); });
}

void* gantry_buffer_host_address(const gantry_buffer* buffer) {
  return property<void*>(buffer, nullptr, [](Buffer& b) {
    return b.kind() != GANTRY_MEMORY_DEVICE ? b.host_address() : nullptr;
  });
}

gantry_error* gantry_buffer_write(gantry_buffer* buffer, gantry_host_array source) {
  return guard([&] {
    const Buffer& destination = object(buffer);
    destination.check_matches(source);
    destination.wait();
    destination.write_now(0, {static_cast<const std::byte*>(source.data), source.bytes});
  });
}

gantry_error* gantry_buffer_read(gantry_buffer* buffer, gantry_host_array destination) {
  return guard([&] {
    const Buffer& source = object(buffer);
    source.check_matches(destination);
    source.wait();
    source.read_now(0, {static_cast<std::byte*>(destination.data), destination.bytes});
  });
}

gantry_error* gantry_buffer_map(gantry_buffer* buffer, gantry_dtype dtype, uint32_t access,
                                gantry_mapping** mapping) {
  return guard(mapping, [&] { return new Mapping(object(buffer), dtype, access); });
}

void* gantry_mapping_data(const gantry_mapping* mapping) {
  return mapping != nullptr ? static_cast<const Mapping*>(mapping)->data() : nullptr;
}

gantry_error* gantry_mapping_unmap(gantry_mapping* mapping) {
  const std::unique_ptr<Mapping> owned(static_cast<Mapping*>(mapping));
  return owned ? guard([&] { owned->write_back(); }) : nullptr;
}
