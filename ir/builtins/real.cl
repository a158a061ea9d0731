// Every function of floating-point numbers, for the type with BITS bits. Read once for each type.

// BY_TYPE picks by the type at the place of use, so the macros below serve both.
#define BY_TYPE(for_float, for_double) PASTE(BY_TYPE_, BITS)(for_float, for_double)
#define BY_TYPE_32(for_float, for_double) for_float
#define BY_TYPE_64(for_float, for_double) for_double

#define NAME(function) PASTE(function##__f, BITS)
#define K(literal) BY_TYPE(literal##f, literal)

#define Real BY_TYPE(float, double)
#define Real2 PASTE(Real, 2)
#define Signed BY_TYPE(int, long)
#define Unsigned BY_TYPE(uint, ulong)
#define as_real(x) __builtin_astype(x, Real)
#define as_signed(x) __builtin_astype(x, Signed)
#define as_unsigned(x) __builtin_astype(x, Unsigned)

#define FRACTION_BITS BY_TYPE(23, 52)
#define BIAS BY_TYPE(127, 1023)
#define SMALLEST_NORMAL BY_TYPE(FLT_MIN, DBL_MIN)
#define EPSILON BY_TYPE(FLT_EPSILON, DBL_EPSILON)
#define INVERSE_EPSILON BY_TYPE(0x1p23f, 0x1p52)
#define INF ((Real)INFINITY)
#define NOT_A_NUMBER ((Real)NAN)
#define PI BY_TYPE(M_PI_F, M_PI)
#define LN2 BY_TYPE(M_LN2_F, M_LN2)
#define LOG2_E BY_TYPE(M_LOG2E_F, M_LOG2E)
#define LOG10_E BY_TYPE(M_LOG10E_F, M_LOG10E)

// From fitted.cl: one part of a long constant, and an odd function near zero.
#define PART(name, index) PASTE(name##_PART##index##_F, BITS)
#define ODD_SERIES(name, x) mad((x) * (x) * (x), NAME(name##_polynomial)((x) * (x)), x)

// 2^n, for n in the normal range.
#define POWER_OF_TWO(n) as_real((Signed)((n) + BIAS) << FRACTION_BITS)

// The result of a function that gives a number and an int.
#define WithInt PASTE(WithInt, BITS)
typedef struct {
  Real real;
  int integer;
} WithInt;

#include "common.cl"
#include "exact.cl"
#include "wide.cl"

// Each of these builds on those before it.
// clang-format off
#include "exponential.cl"
#include "logarithm.cl"
#include "trigonometric.cl"
#include "special.cl"
// clang-format on

#define WIDTH 1
#include "geometric.cl"
#undef WIDTH
#define WIDTH 2
#include "geometric.cl"
#undef WIDTH
#define WIDTH 3
#include "geometric.cl"
#undef WIDTH
#define WIDTH 4
#include "geometric.cl"
#undef WIDTH
