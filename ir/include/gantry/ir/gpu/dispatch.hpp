// Turns a launch command into the dispatches of a GPU API, each with its argument block.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "gantry/ir/gpu/interface.hpp"
#include "gantry/plugin/command.h"

namespace gantry::ir {

// One for each queue, and reused, so that a launch allocates nothing.
class ArgumentBlock {
 public:
  // What a Buffer slot holds for a region that is not null.
  using AddressOf = std::uint64_t (*)(const gantry_region& region);

  // Fills the block for `launch`, then calls `dispatch(groups)` once for each part of the range,
  // with the number of groups on each axis. Most launches are one part.
  template <typename Dispatch>
  void for_each_dispatch(const KernelInterface& interface, const gantry_launch_command& launch,
                         AddressOf address_of, std::uint64_t constants_address,
                         Dispatch&& dispatch) {
    const Extent groups = fill(interface, launch, address_of, constants_address);
    const std::array<std::uint32_t, 3>& most = interface.max_groups;
    const auto part = [&](unsigned axis, std::uint64_t first) {
      return static_cast<std::uint32_t>(std::min<std::uint64_t>(groups[axis] - first, most[axis]));
    };
    for (std::uint64_t z = 0; z < groups[2]; z += most[2]) {
      for (std::uint64_t y = 0; y < groups[1]; y += most[1]) {
        for (std::uint64_t x = 0; x < groups[0]; x += most[0]) {
          if ((x | y | z) != 0) set_first_group(interface, {x, y, z});
          dispatch(std::array{part(0, x), part(1, y), part(2, z)});
        }
      }
    }
  }

  // These two are valid inside `dispatch`. The bytes past the interface's block_size, up to the
  // next multiple of 8, may be read too.
  std::byte* data() { return reinterpret_cast<std::byte*>(words_.data()); }
  std::uint64_t dynamic_local_size() const { return dynamic_local_size_; }

 private:
  using Extent = std::array<std::uint64_t, 3>;

  // Gives the launch's group counts.
  Extent fill(const KernelInterface& interface, const gantry_launch_command& launch,
              AddressOf address_of, std::uint64_t constants_address);
  void compute_terms(const KernelInterface& interface, const gantry_launch_command& launch,
                     const Extent& groups);
  std::uint64_t reciprocal(const KernelInterface& interface, const Slot& slot) const;
  void set_first_group(const KernelInterface& interface, const Extent& first);
  void write(const Slot& slot, std::uint64_t number);

  std::vector<std::uint64_t> words_;
  std::vector<std::uint64_t> terms_;
  std::uint64_t dynamic_local_size_ = 0;
};

}  // namespace gantry::ir
