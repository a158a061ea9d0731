// The kernel that is being compiled, with all that is known about it.
#pragma once

#include "gantry/ir/analysis/roots.hpp"
#include "gantry/ir/analysis/variation.hpp"
#include "gantry/ir/module.hpp"
#include "gantry/ir/walk.hpp"
#include "gantry/plugin/compiler.h"

namespace gantry::cpu {

struct Subject {
  // `prepared` comes from ir::prepare_kernel.
  Subject(const ir::Module& prepared, const gantry_facts& launch_facts,
          const gantry_kernel_info& manifest_entry)
      : module(prepared),
        kernel(prepared.functions.front()),
        facts(launch_facts),
        info(manifest_entry),
        has_barriers(has(ir::Op::Barrier)),
        definitions(kernel),
        variation(kernel, knows(GANTRY_FACT_SMALL_IDS)),
        roots(kernel) {}

  bool knows(gantry_fact fact) const { return (facts.known & fact) != 0; }
  bool has(ir::Op op) const {
    return std::ranges::any_of(kernel.body.instructions,
                               [op](const ir::Instruction& one) { return contains(one, op); });
  }

  const ir::Module& module;
  const ir::Function& kernel;
  gantry_facts facts;
  const gantry_kernel_info& info;
  bool has_barriers;
  ir::Definitions definitions;
  ir::Variation variation;
  ir::Roots roots;
};

}  // namespace gantry::cpu
