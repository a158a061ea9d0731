// The portable bodies of built-in functions; gantry/ir/builtins.hpp says how they are named.
//
// Here `exp__f32` defines "exp.f32". A call of `exp` stays a built-in call, so that it reaches a
// backend's own version if there is one. Bodies for float never use double.

#define PASTE_NOW(a, b) a##b
#define PASTE(a, b) PASTE_NOW(a, b)

#include "fitted.cl"
#include "integer.cl"

#define BITS 32
#include "real.cl"
#undef BITS

#define BITS 64
#include "real.cl"
#undef BITS

#include "approximate.cl"
