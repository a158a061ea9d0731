// The steps that every backend takes between a program's IR and its own code generation.
#pragma once

#include <functional>
#include <string_view>

#include "gantry/ir/module.hpp"
#include "gantry/ir/passes/merge_accesses.hpp"
#include "gantry/plugin/compiler.h"

namespace gantry::ir {

struct Preparation {
  // The portable bodies of built-ins, and which of them the backend replaces with its own.
  const Module* builtins = nullptr;
  std::function<bool(std::string_view builtin)> is_native;
  const gantry_kernel_info* description = nullptr;  // If given, it is checked against the IR.
  gantry_facts facts{};
  Merging merging = Merging::Longest;
  bool unrolls_row_walks = false;
  bool unrolls_barrier_loops = false;
};

// Gives a module whose only function is the kernel `name`, in which:
// - there is no Call, and every Builtin is native;
// - sizes and offsets that the facts fix are constants, and local arguments of known size are
//   local variables;
// - private variables that are only accessed at constant offsets are values;
// - constants are folded, repeated pure instructions merged, and unused code and data dropped;
// - accesses to neighbouring addresses are merged as `merging` asks;
// - every barrier is under conditions that Variation finds uniform.
Module prepare_kernel(const Module& program, std::string_view name, const Preparation& preparation);

}  // namespace gantry::ir
