#include "gantry/ir/prepare.hpp"

#include "gantry/ir/manifest.hpp"
#include "gantry/ir/passes/dead_code.hpp"
#include "gantry/ir/passes/float_atomics.hpp"
#include "gantry/ir/passes/inline_calls.hpp"
#include "gantry/ir/passes/link.hpp"
#include "gantry/ir/passes/promote.hpp"
#include "gantry/ir/passes/row_walks.hpp"
#include "gantry/ir/passes/simplify.hpp"
#include "gantry/ir/passes/specialize.hpp"
#include "gantry/ir/passes/split_exits.hpp"
#include "gantry/ir/passes/uniform_barriers.hpp"
#include "gantry/ir/passes/unroll.hpp"
#include "passes/float_environment.hpp"

namespace gantry::ir {
namespace {

// Each round sees through one more level of pointers held in variables.
constexpr int kMaxPromotionRounds = 32;

void promote_and_simplify(Function& function, std::span<const Constant> constants) {
  promote_variables(function);
  simplify(function, constants);
  for (int round = 1; round < kMaxPromotionRounds && promote_variables(function); ++round) {
    simplify(function, constants);
  }
}

}  // namespace

Module prepare_kernel(const Module& program, std::string_view name,
                      const Preparation& preparation) {
  const DefaultFloatEnvironment environment;
  Module module = link(program, name, preparation.builtins, preparation.is_native);

  // A helper is cleaned once, before it is copied many times.
  for (Function& function : module.functions) {
    expand_float_atomics(function, preparation.is_native);
    if (!function.is_kernel) promote_and_simplify(function, module.constants);
  }
  inline_calls(module);

  Function& kernel = module.functions.front();
  if (preparation.description != nullptr) check_signature(kernel, *preparation.description);
  specialize(kernel, preparation.facts);
  promote_and_simplify(kernel, module.constants);
  if (unroll_loops(kernel)) promote_and_simplify(kernel, module.constants);
  if (preparation.unrolls_row_walks && unroll_row_walks(kernel)) simplify(kernel, module.constants);
  if (preparation.unrolls_barrier_loops && unroll_barrier_loops(kernel))
    simplify(kernel, module.constants);
  split_exits(kernel, module.constants);
  if (merge_accesses(kernel, preparation.merging, preparation.facts.known)) {
    simplify(kernel, module.constants);
  }
  while (make_barriers_uniform(kernel)) simplify(kernel, module.constants);
  if (preparation.description != nullptr) check_use_of_groups(kernel, *preparation.description);

  drop_unused_constants(module);
  return module;
}

}  // namespace gantry::ir
