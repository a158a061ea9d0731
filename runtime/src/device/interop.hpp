// The runtime's half of sharing objects with the host; see gantry/c/interop.h.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "gantry/c/interop.h"
#include "memory/buffer.hpp"

namespace gantry::core {

std::uint64_t native_handle(const Device& device, const char* name, bool retain);
std::uint64_t native_handle(const Stream& stream, const char* name, bool retain);
gantry_native_buffer native_handle(const Buffer& buffer, const char* name, bool retain);

Ref<Device> adopt_device(std::shared_ptr<const Setup> setup, std::string_view backend_string,
                         gantry_native_handles handles);
Ref<Stream> adopt_stream(Device& device, gantry_native_handles handles);
Ref<Buffer> wrap_buffer(Device& device, gantry_native_handles handles, gantry_dtype dtype,
                        std::uint64_t count, gantry_release release);

}  // namespace gantry::core
