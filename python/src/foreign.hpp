// Another library's array, as the buffer protocol or DLPack shows it.
#pragma once

#include "gantry/c/buffer.h"
#include "objects.hpp"

namespace gantry::python {

struct Foreign {
  static bool is_array(nb::handle value);
  // The memory itself. CUDA memory is ready for the later work of `consumer`, and is refused unless
  // that is a stream of a CUDA device.
  static Foreign view(nb::handle value, const StreamObject* consumer = nullptr);
  // The values of anything that NumPy takes, dense and in host memory, and copied only if need be.
  // `dtype`, unless it is None, converts them.
  static Foreign values_of(nb::handle value, nb::handle dtype = nb::none());

  std::uint64_t bytes() const { return count_of(shape) * element.size(); }
  gantry_host_array host_array() const { return {data, bytes(), element.dtype}; }
  bool is_aligned() const { return to_native(data) % size_of(scalar_of(element.dtype)) == 0; }
  // Why it cannot be written in place, or null.
  const char* obstacle_to_writing() const { return is_read_only ? "is read-only" : flaw; }

  nb::object owner;
  void* data = nullptr;
  Shape shape{};
  Element element{};
  const char* flaw = nullptr;  // Why its bytes are not a dense array's, or null.
  bool is_read_only = false;
  bool is_on_gpu = false;
};

inline constexpr const char* kStridedFlaw = "is not contiguous in C order";

}  // namespace gantry::python
