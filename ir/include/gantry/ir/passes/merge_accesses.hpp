// Merges the loads of neighbouring or equal addresses in a block into one access, and likewise the
// stores. A load moves up and a store moves down, but never past an access that it may overlap, a
// barrier, a fence, an atomic, a volatile access or a loop's exit. Private memory is not merged.
//
// Every load and store is also given the best alignment that can be proved.
#pragma once

#include <cstdint>

#include "gantry/ir/module.hpp"

namespace gantry::ir {

// The accesses that a backend wants.
enum class Merging : std::uint8_t {
  None,     // As the source has them.
  Longest,  // Up to 16 scalars, at any alignment.
  Aligned,  // Up to 16 bytes, and no longer than their alignment.
};

// `facts` is a set of gantry_fact. Returns whether it merged any, which leaves work for `simplify`.
bool merge_accesses(Function& kernel, Merging merging, std::uint32_t facts);

}  // namespace gantry::ir
