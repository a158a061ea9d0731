#include "launch/facts.hpp"

#include <algorithm>

namespace gantry::core {
namespace {

bool has_aliasing(const gantry_kernel_info& kernel, const Binding& binding) {
  const auto arguments = binding.arguments();
  for (std::uint32_t i = 0; i < kernel.parameter_count; ++i) {
    if (binding.block(i) == nullptr || (kernel.parameters[i]->access & GANTRY_ACCESS_WRITE) == 0)
      continue;
    for (std::uint32_t j = 0; j < kernel.parameter_count; ++j) {
      if (j != i && binding.block(j) != nullptr &&
          overlap(*binding.block(i), arguments[i].region, *binding.block(j), arguments[j].region) !=
              Overlap::No) {
        return true;
      }
    }
  }
  return false;
}

std::uint32_t buffer_facts(const gantry_kernel_info& kernel, const Binding& binding) {
  std::uint32_t facts = GANTRY_FACT_ALIGNED_BUFFERS | GANTRY_FACT_SMALL_BUFFERS;
  for (std::uint32_t i = 0; i < kernel.parameter_count; ++i) {
    const Block* block = binding.block(i);
    if (block == nullptr) continue;
    const gantry_region& region = binding.arguments()[i].region;
    if ((block->address + region.offset) % 16 != 0) facts &= ~GANTRY_FACT_ALIGNED_BUFFERS;
    if (region.size > GANTRY_SMALL_BUFFER_LIMIT) facts &= ~GANTRY_FACT_SMALL_BUFFERS;
  }
  return facts;
}

std::uint32_t range_facts(const gantry_range& range) {
  std::uint32_t facts = GANTRY_FACT_SMALL_IDS | GANTRY_FACT_ZERO_OFFSET | GANTRY_FACT_WHOLE_GROUPS;
  for (std::uint32_t axis = 0; axis < range.dimensions; ++axis) {
    if (range.offset[axis] + range.global[axis] + range.local[axis] > INT32_MAX)
      facts &= ~GANTRY_FACT_SMALL_IDS;
    if (range.offset[axis] != 0) facts &= ~GANTRY_FACT_ZERO_OFFSET;
    if (range.global[axis] % range.local[axis] != 0) facts &= ~GANTRY_FACT_WHOLE_GROUPS;
  }
  if (range.global[0] >= GANTRY_LARGE_RANGE_WIDTH &&
      range.global[0] * range.global[1] * range.global[2] >= GANTRY_LARGE_RANGE_ITEMS) {
    facts |= GANTRY_FACT_LARGE_RANGE;
  }
  if (range.global[1] >= 16) facts |= GANTRY_FACT_LONG_Y;
  if (range.global[2] >= 16) facts |= GANTRY_FACT_LONG_Z;
  if (range.global[0] < 8 && (facts & (GANTRY_FACT_LONG_Y | GANTRY_FACT_LONG_Z)) != 0) {
    facts |= GANTRY_FACT_SHORT_X;
  }
  return facts;
}

}  // namespace

Facts facts_of(const KernelCode& kernel, const Binding& binding, const gantry_range& range) {
  const std::uint32_t useful = kernel.useful_facts;
  if (useful == 0) return {};
  constexpr std::uint32_t kAlwaysKnown = GANTRY_FACT_LOCAL_SIZE | GANTRY_FACT_LOCAL_ARGUMENT_SIZES;
  Facts facts{.known = useful &
                       (kAlwaysKnown | range_facts(range) | buffer_facts(kernel.visible, binding))};
  if ((useful & GANTRY_FACT_NO_ALIASING) != 0 && !has_aliasing(kernel.visible, binding)) {
    facts.known |= GANTRY_FACT_NO_ALIASING;
  }
  if ((useful & GANTRY_FACT_LOCAL_SIZE) != 0)
    std::ranges::copy(range.local, facts.local_size.begin());
  if ((useful & GANTRY_FACT_LOCAL_ARGUMENT_SIZES) != 0)
    facts.local_argument_sizes = binding.local_sizes();
  return facts;
}

}  // namespace gantry::core
