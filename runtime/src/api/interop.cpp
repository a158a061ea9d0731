// gantry/c/interop.h.
#include "gantry/c/interop.h"

#include <fmt/core.h>

#include "api/objects.hpp"
#include "device/interop.hpp"

using namespace gantry::core;

gantry_error* gantry_runtime_adopt(gantry_runtime* runtime, const char* backend,
                                   gantry_native_handles handles, gantry_device** device) {
  return guard(device, [&] {
    return object(runtime).adopt(required_text(backend, "the backend"), handles).leak();
  });
}

gantry_error* gantry_runtime_extension(gantry_runtime* runtime, const char* backend,
                                       const char* name, const void** table) {
  return guard(table, [&] {
    const Backend& owner =
        object(runtime).setup().registry().backend(required_text(backend, "the backend"));
    if (const void* found = find_extension(owner, &required(name, "the extension's name")))
      return found;
    throw gantry::Error(GANTRY_ERROR_NOT_FOUND,
                        fmt::format("backend '{}' has no extension '{}'", owner.name, name));
  });
}

gantry_error* gantry_device_native(gantry_device* device, const char* name, bool retain,
                                   uint64_t* value) {
  return guard(value, [&] { return native_handle(object(device), name, retain); });
}

gantry_error* gantry_stream_native(gantry_stream* stream, const char* name, bool retain,
                                   uint64_t* value) {
  return guard(value, [&] { return native_handle(object(stream), name, retain); });
}

gantry_error* gantry_buffer_native(gantry_buffer* buffer, const char* name, bool retain,
                                   gantry_native_buffer* native) {
  return guard(native, [&] { return native_handle(object(buffer), name, retain); });
}

gantry_error* gantry_device_adopt_stream(gantry_device* device, gantry_native_handles handles,
                                         gantry_stream** stream) {
  return guard(stream, [&] { return adopt_stream(object(device), handles).leak(); });
}

gantry_error* gantry_device_wrap(gantry_device* device, gantry_native_handles handles,
                                 gantry_dtype dtype, uint64_t count, gantry_release release,
                                 gantry_buffer** buffer) {
  return guard(buffer,
               [&] { return wrap_buffer(object(device), handles, dtype, count, release).leak(); });
}
