// Which addresses lie a known distance apart, how they are aligned, and which may overlap.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "gantry/ir/analysis/roots.hpp"
#include "gantry/ir/module.hpp"

namespace gantry::ir {

// The most bytes that a GPU moves at once, and so the largest alignment worth knowing.
inline constexpr unsigned kWidestAccess = 16;

// The largest power of two, kWidestAccess at most, that divides `number`.
constexpr unsigned alignment_of(std::uint64_t number) {
  number |= kWidestAccess;
  return static_cast<unsigned>(number & -number);
}

// An address as an unknown base plus a constant. If a work-item accesses two addresses that have
// one base, they are as far apart as their offsets.
struct Address {
  std::uint32_t base = 0;
  unsigned base_alignment = 1;
  std::int64_t offset = 0;

  unsigned alignment() const { return std::min(base_alignment, alignment_of(offset)); }

  bool operator==(const Address&) const = default;
};

// The analysis of a kernel that has no calls left. It sees through sums and constant multiples, and
// through a widened index if that cannot wrap or the memory is too small for a wrap to matter.
class Addresses {
 public:
  // `facts` is a set of gantry_fact. Local arguments are taken to start on kWidestAccess.
  Addresses(const Function& kernel, std::uint32_t facts);

  Address of(Value pointer) const { return addresses_[index_of(pointer)]; }

  // Whether it points into less than 2 GiB, so that the low 32 bits of an offset tell all of it.
  bool is_in_small_memory(Value pointer) const;

  // Whether two loads or stores, of which at least one is a store, may touch the same byte.
  bool may_overlap(const Instruction& first, const Instruction& second) const;

 private:
  const Function& kernel_;
  std::uint32_t facts_;
  Roots roots_;
  std::vector<Address> addresses_;
};

}  // namespace gantry::ir
