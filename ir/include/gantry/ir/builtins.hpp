// Built-in functions. An Op::Builtin is named by its OpenCL C function and its first parameter's
// type: "exp.f32", "hadd.i32", "mul_hi.u64". The front end applies functions that work by
// component to each component, so only the others carry a width: "dot.f32x4". One that writes
// through a pointer in OpenCL C gives that as a second result.
//
// These core built-ins have no portable body, so every backend supplies them:
// - for f32 and f64: sqrt, fma (fused), fabs, copysign, floor, ceil, trunc, rint, fmin, fmax;
// - for u32 and u64: clz, popcount;
// - for i32, u32, i64 and u64: mul_hi.
// A backend may replace any other. Bodies call other built-ins by name, so linking repeats.
// They rely on each rounding as written: a backend must not reassociate them, even if relaxed.
//
// No built-in is named for f16: the front end computes halves as floats. Functions that are a few
// plain operations, such as min, clamp, abs, select, mad24, isnan and convert_int, are never calls.
#pragma once

#include "gantry/ir/module.hpp"

namespace gantry::ir {

// The portable bodies from ir/builtins, as helper functions with those names. Defined by the
// library gantry::builtins.
const Module& portable_builtins();

}  // namespace gantry::ir
