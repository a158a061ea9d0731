// Accesses whose lanes lie close together, as wide loads and stores with shuffles.
#pragma once

#include <cstdint>

#include "codegen/simd.hpp"

namespace gantry::cpu {

// Each lane has `count` scalars in a row, and the next lane's are `pitch` scalars further on.
struct Window {
  // Whether this beats a gather or scatter.
  bool is_worthwhile(const Simd& simd, bool is_store) const;

  // An i1: whether all lanes are active, or this is a load within a page that an active lane reads.
  llvm::Value* needs_no_mask(Simd& simd, llvm::Value* start, bool is_store) const;

  // `start` points to the first lane's scalars. There is one vector for each of `count`.
  Values load(Simd& simd, llvm::Value* start) const;
  void store(Simd& simd, llvm::Value* start, llvm::ArrayRef<llvm::Value*> vectors) const;

  llvm::Type* scalar;
  std::int64_t pitch;
  unsigned count;
  Mask mask = nullptr;
  // Inactive lanes' memory exists too, and no other thread touches it.
  bool is_private = false;
  // If not null, an i1 that says whether whole cache lines should be stored past the cache.
  llvm::Value* bypass_cache = nullptr;
  // If not null, an i1 that says whether a load should also ask for memory further on.
  llvm::Value* read_ahead = nullptr;
};

constexpr unsigned kLineBytes = 64;
// The smallest. A load may pass a buffer's end within one.
constexpr std::uint64_t kPageBytes = 4096;

// The processor's own prefetcher starts afresh in every page.
constexpr std::uint64_t kReadAheadBytes = 8192;

// Into the second-level cache, which can wait for more lines at once than the first. No address
// makes this fault.
void prefetch(Simd& simd, llvm::Value* start, std::uint64_t bytes);

}  // namespace gantry::cpu
