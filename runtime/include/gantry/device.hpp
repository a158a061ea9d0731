// An open device; see gantry/c/device.h.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "gantry/buffer.hpp"
#include "gantry/c/device.h"
#include "gantry/c_strings.hpp"
#include "gantry/function.hpp"
#include "gantry/names.hpp"
#include "gantry/program.hpp"
#include "gantry/stream.hpp"

namespace gantry {
namespace detail {

// How many elements of `dtype_of<T>()` hold `count` objects. One too large to allocate saturates.
template <typename T>
std::uint64_t element_count(std::uint64_t count) {
  constexpr std::uint64_t kUnits = sizeof(T) / size_of(dtype_of<T>());
  return count > UINT64_MAX / kUnits ? UINT64_MAX : count * kUnits;
}

}  // namespace detail

class Device
    : public detail::Handle<Device, gantry_device, gantry_device_retain, gantry_device_release> {
 public:
  using Handle::Handle;

  std::string backend() const { return gantry_device_backend(handle()); }
  const gantry_device_info& info() const { return *gantry_device_get_info(handle()); }
  std::string name() const { return info().name; }
  bool supports(gantry_feature feature) const { return gantry_device_supports(handle(), feature); }
  std::string describe(bool verbose = false) const {
    return detail::text_of(gantry_device_describe, handle(), verbose);
  }

  Stream stream() const { return Stream::share(gantry_device_default_stream(handle())); }
  Stream create_stream() const {
    return detail::make<Stream>(gantry_device_create_stream, handle());
  }
  Graph graph() const;  // Defined in gantry/graph.hpp.
  void synchronize() const { check(gantry_device_synchronize(handle())); }
  void reset() const { check(gantry_device_reset(handle())); }

  // Calls `*receiver` with each std::string_view that kernels print; see
  // gantry_device_redirect_printf. It is borrowed, and must not throw.
  template <typename Receiver>
  void redirect_printf(Receiver* receiver) const {
    const gantry_sink sink{receiver, [](void* context, const void* data, std::size_t size) {
                             (*static_cast<Receiver*>(context))(
                                 std::string_view(static_cast<const char*>(data), size));
                           }};
    check(gantry_device_redirect_printf(handle(), &sink));
  }
  void restore_printf() const { check(gantry_device_redirect_printf(handle(), nullptr)); }

  // The contents are undefined.
  Buffer allocate(gantry_dtype dtype, std::uint64_t count,
                  gantry_memory_kind kind = GANTRY_MEMORY_DEVICE) const {
    return detail::make<Buffer>(gantry_device_allocate, handle(), kind, dtype, count);
  }
  // An array of structs is an untyped buffer.
  template <typename T>
  Buffer allocate(std::uint64_t count, gantry_memory_kind kind = GANTRY_MEMORY_DEVICE) const {
    return allocate(dtype_of<T>(), detail::element_count<T>(count), kind);
  }
  Buffer allocate_bytes(std::uint64_t bytes, gantry_memory_kind kind = GANTRY_MEMORY_DEVICE) const {
    return allocate(GANTRY_DTYPE_NONE, bytes, kind);
  }
  // A new buffer with a copy of `values`, which it has consumed when it returns.
  template <HostArray Host>
  Buffer upload(const Host& values, gantry_memory_kind kind = GANTRY_MEMORY_DEVICE) const {
    Buffer buffer = allocate<ElementOf<const Host>>(std::size(values), kind);
    buffer.write(values);
    return buffer;
  }

  gantry_memory_statistics memory_statistics(gantry_memory_kind kind = GANTRY_MEMORY_DEVICE) const {
    return gantry_device_memory_statistics(handle(), kind);
  }
  std::string memory_report() const {
    return detail::text_of(gantry_device_memory_report, handle());
  }
  void collect() const { check(gantry_device_collect(handle())); }
  std::uint64_t step_size() const { return gantry_device_step_size(handle()); }
  void set_step_size(std::uint64_t bytes) const {
    check(gantry_device_set_step_size(handle(), bytes));
  }
  std::uint64_t cache_limit() const { return gantry_device_cache_limit(handle()); }
  void set_cache_limit(std::uint64_t bytes) const {
    check(gantry_device_set_cache_limit(handle(), bytes));
  }

  // `name` is for messages.
  Program build(std::string_view source, const BuildOptions& options = {},
                const std::string& name = "<source>") const {
    return build_from({name, source, options});
  }
  Program build_file(const std::string& path, const BuildOptions& options = {}) const {
    return build_from({path, std::nullopt, options});
  }
  // A kernel from a function such as `[](const WorkGroup&, float* y, const float* x, float a) {}`.
  // Pointers take buffers, a LocalPointer takes local memory, and the rest are values.
  template <typename Function>
  Kernel build_function(const std::string& name, Function function) const {
    return detail::HostKernel<Function>::build(handle(), name, std::move(function));
  }

  // See gantry/c/interop.h for these.
  template <typename T = std::uint64_t>
  T native(const std::string& name, bool retain = false) const {
    return from_native<T>(
        detail::result_of<std::uint64_t>(gantry_device_native, handle(), name.c_str(), retain));
  }
  Stream adopt_stream(const std::vector<NativeHandle>& handles) const {
    return detail::make<Stream>(gantry_device_adopt_stream, handle(), detail::to_handles(handles));
  }
  // `owner` is kept until Gantry has done with the memory.
  Buffer wrap(const std::vector<NativeHandle>& handles, gantry_dtype dtype, std::uint64_t count,
              std::shared_ptr<const void> owner = nullptr) const {
    using Owner = decltype(owner);
    auto kept = std::make_unique<Owner>(std::move(owner));
    Buffer buffer =
        detail::make<Buffer>(gantry_device_wrap, handle(), detail::to_handles(handles), dtype,
                             count, gantry_release{sdk::detail::destroy<Owner>, kept.get()});
    std::ignore = kept.release();
    return buffer;
  }

 private:
  Program build_from(const detail::ProgramSource& source) const {
    return detail::make<Program>(gantry_device_build, handle(), source.get());
  }
};

inline Device Buffer::device() const { return Device::share(gantry_buffer_device(handle())); }
inline std::string Buffer::backend() const { return device().backend(); }
inline Device Stream::device() const { return Device::share(gantry_stream_device(handle())); }
inline Device Program::device() const { return Device::share(gantry_program_device(handle())); }
inline Device Kernel::device() const { return Device::share(gantry_kernel_device(handle())); }

}  // namespace gantry
