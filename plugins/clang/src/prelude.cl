// Read before every program, after Clang's opencl-c-base.h.

#define __GANTRY__ 1
#define __OPENCL_VERSION__ 120
#undef __IMAGE_SUPPORT__

// Sources ask before they use one of Clang's own functions, and most of those would be refused.
#undef __has_builtin
#define __has_builtin(name) __gantry_has##name
#define __gantry_has__builtin_assume 1
#define __gantry_has__builtin_expect 1
#define __gantry_has__builtin_unreachable 1

#ifndef cl_khr_fp64
#undef HUGE_VAL
#define HUGE_VAL HUGE_VALF
#endif

// Clang's own is not a constant expression.
#undef NAN
#define NAN (__builtin_inff() * 0.0f)
