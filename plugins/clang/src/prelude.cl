// Read before every program, after Clang's opencl-c-base.h.

#define __GANTRY__ 1
#define __OPENCL_VERSION__ 120
#undef __IMAGE_SUPPORT__

#ifndef cl_khr_fp64
#undef HUGE_VAL
#define HUGE_VAL HUGE_VALF
#endif

// Clang's own is not a constant expression.
#undef NAN
#define NAN (__builtin_inff() * 0.0f)
