// The contract between generated code and what loads and runs it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "gantry/c/manifest.h"
#include "gantry/sdk/rounding.hpp"

namespace gantry::cpu {

// The alignment of allocations, local memory and item storage: that of OpenCL C's widest type.
constexpr std::size_t kAlignment = 128;

// Changes with anything in this file, since bundles and objects outlive the build that made them.
constexpr std::uint64_t kCodeVersion = 1;

// No kernel runs more work-items than this in one vector.
constexpr unsigned kMaxWidth = 64;

// Compiled code is this header, then an ELF object that defines the entries.
struct CodeHeader {
  std::uint64_t version = kCodeVersion;
  std::uint64_t width;            // Work-items in a vector.
  std::uint64_t remainder_width;  // The same for the remainder entry, if there is one.
  std::uint64_t local_bytes;      // Of local variables; local arguments come after them.
  std::uint64_t vector_bytes;     // Of item storage, for each vector that is in progress at once.
  std::uint64_t has_barriers;     // If so, all of a group's vectors are in progress at once.
  std::uint64_t has_loops = 1;    // If not, a work-item's time hardly depends on its data.
  // The launch's axis that the code takes as x, and takes x as. Code made with no facts has 0.
  std::uint64_t lane_axis;
};

struct Geometry {
  std::array<std::uint64_t, 3> global_size;
  std::array<std::uint64_t, 3> global_offset;
  std::array<std::uint64_t, 3> local_size;
  std::array<std::uint64_t, 3> group_count;
  std::uint64_t dimensions;
  // Not zero if the launch's data is too much for the caches. Outputs may then be stored past them,
  // and the caller issues a store fence.
  std::uint64_t bypass_cache;
};

// Arguments follow each other in 8-byte words: a value's bytes, a buffer's address, or a local
// argument's offset into local memory.
constexpr std::size_t argument_words(gantry_parameter_kind kind, std::uint32_t size) {
  return kind == GANTRY_PARAMETER_VALUE ? divide_up(size, 8) : 1;
}

// Runs part of one row: of work-groups if the kernel uses groups, and otherwise of work-items,
// counted without the global offset.
using Entry = void(const Geometry* geometry, const std::uint64_t* arguments, std::uint64_t x_begin,
                   std::uint64_t x_end, std::uint64_t y, std::uint64_t z, std::byte* item_storage,
                   std::byte* local_memory);

// Of a kernel that does not use groups, the main entry runs only whole vectors. If those have more
// than one lane, a second entry runs what is left at the end of a row, in narrower ones.
constexpr const char* kMainEntry = "gantry_kernel";
constexpr const char* kRemainderEntry = "gantry_kernel_remainder";

}  // namespace gantry::cpu
