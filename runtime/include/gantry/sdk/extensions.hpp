// The interop and native-kernel tables of a backend, generated from whichever of these members its
// classes have. gantry/plugin/interop.h and gantry/plugin/native.h have the contracts.
//
// The backend:
//   std::unique_ptr<Device> adopt(Options, NativeHandles, DeviceList);
// Its device, with `Names` an array of `const char*` that ends with null:
//   static constexpr Names kDeviceHandles, kQueueHandles, kAllocationHandles;
//   std::uint64_t native(std::string_view name, bool retain);
//   std::uint64_t native(Queue&, std::string_view name, bool retain);
//   std::uint64_t native(void* allocation, std::string_view name, bool retain);
//   std::unique_ptr<Queue> adopt_queue(NativeHandles);
//   gantry_wrapped wrap(NativeHandles, std::uint64_t size);
//   void unwrap(void* allocation) noexcept;
//
//   static constexpr std::array<gantry_native_language, N> kLanguages;
//   void build(std::string_view language, const gantry_source&, ProgramOutput);
//   std::unique_ptr<Kernel> load_native(std::string_view code, const gantry_kernel_info&);
//   std::unique_ptr<Kernel> load_function(gantry_host_function, const gantry_kernel_info&);
#pragma once

#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "gantry/native.hpp"
#include "gantry/plugin/interop.h"
#include "gantry/plugin/native.h"
#include "gantry/sdk/compiler.hpp"
#include "gantry/sdk/device.hpp"
#include "gantry/sdk/options.hpp"

namespace gantry::sdk {

// What the host gave. T is the API's own type: a pointer or an integer.
class NativeHandles {
 public:
  explicit NativeHandles(gantry_native_handles handles)
      : handles_(handles.handles, handles.count) {}

  template <typename T>
  std::optional<T> find(std::string_view name) const {
    for (const gantry_native_handle& handle : handles_) {
      if (handle.name == name) return from_native<T>(handle.value);
    }
    return std::nullopt;
  }
  // Refuses one that is missing or null.
  template <typename T>
  T required(std::string_view name) const {
    if (const T value = find<T>(name).value_or(T{}); value != T{}) return value;
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                "the native handle '" + std::string(name) + "' is missing or null");
  }

 private:
  std::span<const gantry_native_handle> handles_;
};

namespace detail {

template <typename T, Device D>
constexpr gantry_interop_table interop_table() {
  using Q = typename DeviceTable<D>::Q;
  gantry_interop_table table{.struct_size = sizeof(gantry_interop_table)};
  if constexpr (requires { D::kDeviceHandles; }) {
    table.device = {std::data(D::kDeviceHandles),
                    [](void* device, void*, const char* name, bool retain, uint64_t* value,
                       const gantry_sink* error) {
                      return guard(error, [&] { *value = as<D>(device).native(name, retain); });
                    }};
  }
  if constexpr (requires { D::kQueueHandles; }) {
    table.queue = {
        std::data(D::kQueueHandles), [](void* device, void* queue, const char* name, bool retain,
                                        uint64_t* value, const gantry_sink* error) {
          return guard(error, [&] { *value = as<D>(device).native(as<Q>(queue), name, retain); });
        }};
  }
  if constexpr (requires { D::kAllocationHandles; }) {
    table.allocation = {
        std::data(D::kAllocationHandles),
        [](void* device, void* allocation, const char* name, bool retain, uint64_t* value,
           const gantry_sink* error) {
          return guard(error, [&] { *value = as<D>(device).native(allocation, name, retain); });
        }};
  }
  if constexpr (requires { &T::adopt; }) {
    table.adopt_device = [](void* self, gantry_option_values options, gantry_native_handles handles,
                            const gantry_device_sink* info, void** device,
                            const gantry_sink* error) {
      return guard(error, [&] {
        *device = as<T>(self)
                      .adopt(Options(options), NativeHandles(handles), DeviceList(*info))
                      .release();
      });
    };
  }
  if constexpr (requires { &D::adopt_queue; }) {
    table.adopt_queue = [](void* device, gantry_native_handles handles, void** queue,
                           const gantry_sink* error) {
      return guard(error,
                   [&] { *queue = as<D>(device).adopt_queue(NativeHandles(handles)).release(); });
    };
  }
  if constexpr (requires { &D::wrap; }) {
    table.wrap = [](void* device, gantry_native_handles handles, uint64_t size,
                    gantry_wrapped* wrapped, const gantry_sink* error) {
      return guard(error, [&] { *wrapped = as<D>(device).wrap(NativeHandles(handles), size); });
    };
    table.unwrap = [](void* device, void* allocation) noexcept {
      as<D>(device).unwrap(allocation);
    };
  }
  return table;
}

template <Device D>
constexpr gantry_native_table native_table() {
  gantry_native_table table{.struct_size = sizeof(gantry_native_table)};
  if constexpr (requires { D::kLanguages; }) {
    table.language_count = std::size(D::kLanguages);
    table.languages = std::data(D::kLanguages);
    table.build = [](void* device, const char* language, const gantry_source* source,
                     const gantry_program_sink* output, const gantry_sink* error) {
      return guard(error, [&] { as<D>(device).build(language, *source, ProgramOutput(*output)); });
    };
  }
  if constexpr (requires { &D::load_native; }) {
    table.load = [](void* device, gantry_bytes code, const gantry_kernel_info* info,
                    gantry_loaded_kernel* loaded, const gantry_sink* error) {
      return guard(error, [&] {
        DeviceTable<D>::hand_over(as<D>(device).load_native(view_of(code), *info), *loaded);
      });
    };
  }
  if constexpr (requires { &D::load_function; }) {
    table.load_function = [](void* device, gantry_host_function function,
                             const gantry_kernel_info* info, gantry_loaded_kernel* loaded,
                             const gantry_sink* error) {
      return guard(error, [&] {
        DeviceTable<D>::hand_over(as<D>(device).load_function(function, *info), *loaded);
      });
    };
  }
  return table;
}

// Null for any other name.
template <typename T, Device D>
const void* standard_extension(std::string_view name) {
  static constexpr gantry_interop_table kInterop = interop_table<T, D>();
  static constexpr gantry_native_table kNative = native_table<D>();
  if (name == GANTRY_EXTENSION_INTEROP) return &kInterop;
  if (name == GANTRY_EXTENSION_NATIVE) return &kNative;
  return nullptr;
}

}  // namespace detail
}  // namespace gantry::sdk
