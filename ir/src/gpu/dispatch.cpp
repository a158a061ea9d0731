#include "gantry/ir/gpu/dispatch.hpp"

#include <bit>
#include <cstring>

#include "gpu/passes.hpp"

namespace gantry::ir {

// A 32-bit slot takes the first bytes of a 64-bit number.
static_assert(std::endian::native == std::endian::little);

ArgumentBlock::Extent ArgumentBlock::fill(const KernelInterface& interface,
                                          const gantry_launch_command& launch, AddressOf address_of,
                                          std::uint64_t constants_address) {
  const gantry_range& range = launch.range;
  Extent groups{};
  for (unsigned axis = 0; axis < 3; ++axis) {
    groups[axis] = (range.global[axis] - 1) / range.local[axis] + 1;
  }
  groups[0] = (groups[0] - 1) / interface.row_length + 1;
  words_.resize(std::max<std::size_t>(words_.size(), interface.block_size / 8 + 1));
  dynamic_local_size_ = interface.dynamic_start;

  for (const Slot& slot : interface.slots) {
    std::uint64_t number = 0;
    const void* value = &number;
    switch (slot.source) {
      case Slot::Source::Value:
        value = static_cast<const std::byte*>(launch.arguments[slot.index].value) + slot.within;
        break;
      case Slot::Source::Buffer: {
        const gantry_region& region = launch.arguments[slot.index].region;
        if (region.allocation != nullptr) number = address_of(region);
        break;
      }
      case Slot::Source::Constants: number = constants_address; break;
      case Slot::Source::LocalOffset:
        number = align_up(dynamic_local_size_, kLocalAlignment);
        dynamic_local_size_ = number + launch.arguments[slot.index].region.size;
        break;
      case Slot::Source::GlobalOffset: number = range.offset[slot.index]; break;
      case Slot::Source::GlobalSize: number = range.global[slot.index]; break;
      case Slot::Source::GroupCount: number = groups[slot.index]; break;
      case Slot::Source::WorkDimensions: number = range.dimensions; break;
      case Slot::Source::FirstGroup: break;
    }
    write(slot, value);
  }
  return groups;
}

void ArgumentBlock::set_first_group(const KernelInterface& interface, const Extent& first) {
  for (const Slot& slot : interface.slots) {
    if (slot.source == Slot::Source::FirstGroup) write(slot, &first[slot.index]);
  }
}

void ArgumentBlock::write(const Slot& slot, const void* value) {
  std::memcpy(data() + slot.offset, value, byte_size(slot.type));
}

}  // namespace gantry::ir
