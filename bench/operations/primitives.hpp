// The reductions, scans, sorts and histograms that are timed, as their peers are told of them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gantry::bench::operations {

enum class Primitive : std::uint8_t {
  SumFloats,
  SumBytes,  // Into 64 bits.
  MaxIntegers,
  SumColumns,  // Of floats.
  ScanFloats,
  ScanIntegers,
  SortIntegers,  // Of 32 bits.
  SortDoubles,
  SortPairs,  // Float keys and 32-bit values.
  CountBytes,
  CountFloats,  // In kBins bins from 0 to 1.
};

inline constexpr int kBins = 256;

struct PrimitiveCall {
  template <typename T>
  T* at(std::size_t index) const {
    return static_cast<T*>(operands[index]);
  }

  Primitive primitive;
  int rows;
  int length;
  void* const* operands;  // Outputs first.
};

// With the standard library, on all cores if the array is large.
void run_on_host(const PrimitiveCall& call);

// In libgantry-bench-cub.so. The first returns null if it fails. Plans are never freed.
extern "C" void* gantry_cub_plan(const PrimitiveCall* call);
extern "C" bool gantry_cub_queue(void* plan, const PrimitiveCall* call, void* stream);

}  // namespace gantry::bench::operations
