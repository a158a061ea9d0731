// Checks a launch's sizes, and chooses its local size where the user gave none.
#pragma once

#include <cstdint>

#include "kernel/module.hpp"

namespace gantry::core {

// Fills in the unused axes, and the local size if the kernel requires one. Any other local size
// that was left out stays zero.
gantry_range checked_range(const KernelCode& kernel, const gantry_range& given, bool round_up);

inline bool is_empty(const gantry_range& range) {
  return range.global[0] == 0 || range.global[1] == 0 || range.global[2] == 0;
}

inline std::uint64_t group_size(const gantry_range& range) {
  return std::uint64_t{range.local[0]} * range.local[1] * range.local[2];
}

// Picks a group of at most `limit` work-items, for a range that is not empty. It divides the global
// size if the kernel uses groups, which `round_up` allows to be raised.
void choose_local_size(const KernelCode& kernel, std::uint32_t limit, bool round_up,
                       gantry_range& range);

[[noreturn]] void refuse_group_size(const KernelCode& kernel, const gantry_range& range,
                                    std::uint32_t limit);

}  // namespace gantry::core
