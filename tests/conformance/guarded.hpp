// Buffers that show stray writes, and outputs that show missing ones.
#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <vector>

#include "gantry/device.hpp"

namespace gantry::conformance {

// Contents for an output: no test expects these bytes, so an element left unwritten stands out.
template <typename T>
std::vector<T> poisoned(std::size_t count) {
  std::vector<T> values(count);
  std::memset(static_cast<void*>(values.data()), 0xcd, count * sizeof(T));
  return values;
}

// A view in the middle of a larger allocation. Reading it fails the test if the rest has changed.
class GuardedBuffer {
 public:
  GuardedBuffer(const Device& device, gantry_dtype dtype, std::span<const std::byte> contents);
  template <typename T>
  GuardedBuffer(const Device& device, const std::vector<T>& contents)
      : GuardedBuffer(device, dtype_of<T>(), std::as_bytes(std::span{contents})) {}

  const Buffer& buffer() const { return view_; }

  void read(std::span<std::byte> contents) const;
  template <typename T>
  std::vector<T> read() const {
    std::vector<T> contents(view_.bytes() / sizeof(T));
    read(std::as_writable_bytes(std::span{contents}));
    return contents;
  }

 private:
  Buffer whole_;
  Buffer view_;
};

}  // namespace gantry::conformance
