// Read before every program, after Clang's opencl-c-base.h.

#define __GANTRY__ 1
#define __OPENCL_VERSION__ 120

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
#define NAN __builtin_nanf("")

// Extensions. The annotation tells the lowering that they are built in.
#define __GANTRY_BUILTIN __attribute__((overloadable, annotate("gantry")))

// These hide Clang's own, so the integer ones are among them.
#define __GANTRY_ATOMIC_ADD(T)                          \
  __GANTRY_BUILTIN T atomic_add(volatile global T*, T); \
  __GANTRY_BUILTIN T atomic_add(volatile local T*, T);

__GANTRY_ATOMIC_ADD(int)
__GANTRY_ATOMIC_ADD(uint)
__GANTRY_ATOMIC_ADD(float)
#if defined(cl_khr_fp64) && defined(cl_khr_int64_base_atomics)
__GANTRY_ATOMIC_ADD(double)
#endif

#ifdef __GANTRY_WORK_GROUP_FUNCTIONS

#define __GANTRY_COMBINING(T, operation)                       \
  __GANTRY_BUILTIN T work_group_reduce_##operation(T);         \
  __GANTRY_BUILTIN T work_group_scan_inclusive_##operation(T); \
  __GANTRY_BUILTIN T work_group_scan_exclusive_##operation(T);

#define __GANTRY_WORK_GROUP(T)                                \
  __GANTRY_COMBINING(T, add)                                  \
  __GANTRY_COMBINING(T, min)                                  \
  __GANTRY_COMBINING(T, max)                                  \
  __GANTRY_BUILTIN T work_group_broadcast(T, size_t);         \
  __GANTRY_BUILTIN T work_group_broadcast(T, size_t, size_t); \
  __GANTRY_BUILTIN T work_group_broadcast(T, size_t, size_t, size_t);

__GANTRY_BUILTIN int work_group_all(int);
__GANTRY_BUILTIN int work_group_any(int);
__GANTRY_WORK_GROUP(int)
__GANTRY_WORK_GROUP(uint)
__GANTRY_WORK_GROUP(long)
__GANTRY_WORK_GROUP(ulong)
__GANTRY_WORK_GROUP(float)
#ifdef cl_khr_fp64
__GANTRY_WORK_GROUP(double)
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__GANTRY_WORK_GROUP(half)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
#endif

#endif
