#include "gantry/ir/gpu/lower.hpp"

#include <algorithm>
#include <span>

#include "gantry/ir/gpu/coarsen.hpp"
#include "gantry/ir/prepare.hpp"
#include "gpu/passes.hpp"

namespace gantry::ir {

GpuKernel lower_for_gpu(const Module& program, const gantry_kernel_info& kernel,
                        const gantry_facts& facts, const GpuTarget& target) {
  const auto knows = [&](gantry_fact fact) { return (facts.known & fact) != 0; };
  GpuKernel lowered{.module = prepare_kernel(program, kernel.name,
                                             {.builtins = target.builtins,
                                              .is_native = target.is_native,
                                              .description = &kernel,
                                              .facts = facts,
                                              .merging = Merging::Aligned}),
                    .interface = {.max_groups = target.max_groups}};
  if (!kernel.uses_groups && knows(GANTRY_FACT_LARGE_RANGE)) {
    lowered.interface.row_length = coarsen(lowered.module, facts.known);
  }
  Function& function = lowered.module.functions.front();
  lowered.local_size = function.required_local_size;
  if (knows(GANTRY_FACT_LOCAL_SIZE)) std::ranges::copy(facts.local_size, lowered.local_size.data());
  const bool holds_constants = target.holds_constants && target.holds_constants(lowered.module);

  split_accesses(function);
  widen_halves(function);
  saturate_conversions(function, target.saturates_f32_to_i32);

  lower_arguments(lowered);
  if (knows(GANTRY_FACT_NO_ALIASING)) mark_restrict(lowered, kernel);
  move_large_locals(lowered, target.max_static_local_memory);
  if (!holds_constants) move_constants(lowered);

  if (!kernel.uses_groups && !knows(GANTRY_FACT_WHOLE_GROUPS)) guard_ragged_groups(lowered);
  lower_launch_queries(lowered, facts.known);
  divide_by_reciprocals(lowered);
  if (target.has_opaque_functions) hide_signed_fields(function);
  lay_out_slots(lowered);
  return lowered;
}

std::uint32_t facts_useful_on_gpu(const gantry_kernel_info& kernel) noexcept {
  std::uint32_t facts = GANTRY_FACT_LOCAL_SIZE | GANTRY_FACT_NO_ALIASING |
                        GANTRY_FACT_ALIGNED_BUFFERS | GANTRY_FACT_SMALL_IDS |
                        GANTRY_FACT_SMALL_BUFFERS | GANTRY_FACT_ZERO_OFFSET;
  if (!kernel.uses_groups) facts |= GANTRY_FACT_WHOLE_GROUPS | GANTRY_FACT_LARGE_RANGE;
  for (const gantry_parameter* parameter : std::span(kernel.parameters, kernel.parameter_count)) {
    if (parameter->kind == GANTRY_PARAMETER_LOCAL) facts |= GANTRY_FACT_LOCAL_ARGUMENT_SIZES;
  }
  return facts;
}

}  // namespace gantry::ir
