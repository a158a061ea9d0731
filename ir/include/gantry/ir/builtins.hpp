// Built-in functions. An Op::Builtin is named by its OpenCL C function and its first parameter's
// type: "exp.f32", "clamp.i32", "mul_hi.u64". The front end applies functions that work by
// component to each component, so only the others carry a width: "dot.f32x4". One that writes
// through a pointer in OpenCL C gives that as a second result.
#pragma once

#include "gantry/ir/module.hpp"

namespace gantry::ir {

// The portable bodies from ir/builtins, as helper functions with those names. Defined by the
// library gantry::builtins.
const Module& portable_builtins();

}  // namespace gantry::ir
