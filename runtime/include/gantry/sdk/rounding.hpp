// Sizes in whole steps.
#pragma once

#include <cstdint>

namespace gantry {

// How many steps cover `count`.
constexpr std::uint64_t divide_up(std::uint64_t count, std::uint64_t step) {
  return count / step + (count % step != 0 ? 1 : 0);
}

constexpr std::uint64_t align_up(std::uint64_t size, std::uint64_t multiple) {
  return divide_up(size, multiple) * multiple;
}

}  // namespace gantry
