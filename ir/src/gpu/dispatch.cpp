#include "gantry/ir/gpu/dispatch.hpp"

#include <bit>
#include <cstring>
#include <span>

#include "gantry/ir/evaluate.hpp"
#include "gantry/ir/gpu/rewrite.hpp"

namespace gantry::ir {
namespace {

// A 32-bit slot takes the first bytes of a 64-bit number.
static_assert(std::endian::native == std::endian::little);

// Of a slot that holds an argument's value, or a size of the launch.
std::uint64_t given_number(const Slot& slot, const gantry_launch_command& launch,
                           const std::array<std::uint64_t, 3>& groups) {
  switch (slot.source) {
    case Slot::Source::GlobalOffset: return launch.range.offset[slot.index];
    case Slot::Source::GlobalSize: return launch.range.global[slot.index];
    case Slot::Source::GroupCount: return groups[slot.index];
    case Slot::Source::WorkDimensions: return launch.range.dimensions;
    default: {
      const auto* value = static_cast<const std::byte*>(launch.arguments[slot.index].value);
      std::uint64_t number = 0;
      std::memcpy(&number, value + slot.within, byte_size(slot.type));
      return number;
    }
  }
}

}  // namespace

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

  compute_terms(interface, launch, groups);
  for (const Slot& slot : interface.slots) {
    std::uint64_t number = 0;
    switch (slot.source) {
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
      case Slot::Source::FirstGroup: break;
      case Slot::Source::Reciprocal:
      case Slot::Source::SignedReciprocal: number = reciprocal(interface, slot); break;
      default: number = given_number(slot, launch, groups);
    }
    write(slot, number);
  }
  return groups;
}

void ArgumentBlock::compute_terms(const KernelInterface& interface,
                                  const gantry_launch_command& launch, const Extent& groups) {
  terms_.clear();
  for (const Term& term : interface.terms) {
    std::uint64_t bits = term.bits;
    if (term.op == Op::Argument) {
      bits = given_number(term.input, launch, groups);
    } else if (term.op != Op::Constant) {
      const auto [a, b, c] = term.operands;
      const std::array operands{terms_[a], terms_[b], terms_[c]};
      bits = evaluate(term.op, interface.terms[a].type, term.type,
                      std::span(operands).first(term.operand_count));
    }
    terms_.push_back(as_unsigned(term.type, bits));
  }
}

std::uint64_t ArgumentBlock::reciprocal(const KernelInterface& interface, const Slot& slot) const {
  std::uint64_t divisor = terms_[slot.index];
  const Type type = interface.terms[slot.index].type;
  if (slot.source == Slot::Source::SignedReciprocal && as_signed(type, divisor) < 0) {
    divisor = as_unsigned(type, -divisor);
  }
  return UINT64_MAX / std::max<std::uint64_t>(divisor, 1) >> 8 * slot.within;
}

void ArgumentBlock::set_first_group(const KernelInterface& interface, const Extent& first) {
  for (const Slot& slot : interface.slots) {
    if (slot.source == Slot::Source::FirstGroup) write(slot, first[slot.index]);
  }
}

void ArgumentBlock::write(const Slot& slot, std::uint64_t number) {
  std::memcpy(data() + slot.offset, &number, byte_size(slot.type));
}

}  // namespace gantry::ir
