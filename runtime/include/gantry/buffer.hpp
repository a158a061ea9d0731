// Buffers; see gantry/c/buffer.h.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "gantry/c/buffer.h"
#include "gantry/c/interop.h"
#include "gantry/c/manifest.h"
#include "gantry/dtype.hpp"
#include "gantry/handle.hpp"
#include "gantry/native.hpp"

namespace gantry {

class Device;

namespace detail {

// For memory that is about to be touched for the first time. With small pages, the faults take ten
// times as long as a copy into it does.
inline void ask_for_huge_pages(void* memory, std::size_t size) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  if (std::align(kHugePage, kHugePage, memory, size) == nullptr) return;
  madvise(memory, size / kHugePage * kHugePage, MADV_HUGEPAGE);
}

}  // namespace detail

// A buffer's contents, shown to the host until this is destroyed or unmapped.
template <typename T>
class Mapping {
 public:
  Mapping(gantry_mapping* mapping, std::size_t count) : mapping_(mapping), count_(count) {}

  T* data() const { return static_cast<T*>(gantry_mapping_data(mapping_.get())); }
  std::size_t size() const { return mapping_ ? count_ : 0; }
  T* begin() const { return data(); }
  T* end() const { return data() + size(); }
  T& operator[](std::size_t index) const { return data()[index]; }

  // Unlike the destructor, throws if the contents cannot be written back.
  void unmap() { check(gantry_mapping_unmap(mapping_.release())); }

 private:
  struct Unmap {
    void operator()(gantry_mapping* mapping) const {
      gantry_error_destroy(gantry_mapping_unmap(mapping));
    }
  };

  std::unique_ptr<gantry_mapping, Unmap> mapping_;
  std::size_t count_;
};

// The backend's handle of a whole allocation, and a buffer's offset within it in bytes.
template <typename T>
struct NativeBuffer {
  T handle;
  std::uint64_t offset;
};

class Buffer
    : public detail::Handle<Buffer, gantry_buffer, gantry_buffer_retain, gantry_buffer_release> {
 public:
  using Handle::Handle;

  inline Device device() const;  // Defined in gantry/device.hpp.
  inline std::string backend() const;
  gantry_memory_kind kind() const { return gantry_buffer_kind(handle()); }
  gantry_dtype dtype() const { return gantry_buffer_dtype(handle()); }
  std::uint64_t size() const { return gantry_buffer_count(handle()); }  // In elements.
  std::uint64_t bytes() const { return gantry_buffer_bytes(handle()); }
  void* host_address() const { return gantry_buffer_host_address(handle()); }

  Buffer view(std::uint64_t offset, std::uint64_t count) const {
    return detail::make<Buffer>(gantry_buffer_view, handle(), offset, count);
  }
  // With no dtype, the result suits any pointer parameter.
  Buffer reinterpret(gantry_dtype dtype = GANTRY_DTYPE_NONE) const {
    return detail::make<Buffer>(gantry_buffer_reinterpret, handle(), dtype);
  }

  // See gantry/c/interop.h.
  template <typename T = std::uint64_t>
  NativeBuffer<T> native(const std::string& name, bool retain = false) const {
    const auto [value, offset] = detail::result_of<gantry_native_buffer>(
        gantry_buffer_native, handle(), name.c_str(), retain);
    return {from_native<T>(value), offset};
  }

  // The rest wait for the queued work that uses the buffer.
  template <HostArray Array>
  void write(const Array& source) const {
    check(gantry_buffer_write(handle(), detail::host_array(source)));
  }
  template <WritableHostArray Array>
  void read(Array&& destination) const {
    check(gantry_buffer_read(handle(), detail::host_array(destination)));
  }
  template <typename T>
  std::vector<T> read() const {
    std::vector<T> values;
    values.reserve(bytes() / sizeof(T));
    detail::ask_for_huge_pages(values.data(), values.capacity() * sizeof(T));
    values.resize(bytes() / sizeof(T));
    read(values);
    return values;
  }
  // A const T maps for reading alone.
  template <typename T>
  Mapping<T> map() const {
    const std::uint32_t access =
        GANTRY_ACCESS_READ | (std::is_const_v<T> ? 0 : GANTRY_ACCESS_WRITE);
    return {detail::result_of<gantry_mapping*>(gantry_buffer_map, handle(), dtype_of<T>(), access),
            bytes() / sizeof(T)};
  }
};

}  // namespace gantry
