// The integer functions that are more than a few plain operations.

// T is the type, S its suffix, and U the unsigned type of its size.

#define ANY_INTEGER(T, S)                                     \
  T hadd__##S(T x, T y) { return (x & y) + ((x ^ y) >> 1); }  \
  T rhadd__##S(T x, T y) { return (x | y) - ((x ^ y) >> 1); } \
  T mad_hi__##S(T x, T y, T z) { return (ulong)mul_hi(x, y) + (ulong)z; }

#define SIGNED_BIT_COUNTS(T, S, U)      \
  T clz__##S(T x) { return clz((U)x); } \
  T popcount__##S(T x) { return popcount((U)x); }

// W is a type that holds any product and sum.
#define SATURATE_THROUGH(T, S, W) \
  T mad_sat__##S(T x, T y, T z) { return convert_##T##_sat((W)x * y + z); }

#define NARROW(T, S, U, W)                                           \
  ANY_INTEGER(T, S)                                                  \
  SATURATE_THROUGH(T, S, W)                                          \
  T add_sat__##S(T x, T y) { return convert_##T##_sat(x + y); }      \
  T sub_sat__##S(T x, T y) { return convert_##T##_sat(x - y); }      \
  T mul_hi__##S(T x, T y) { return ((W)x * y) >> (8 * sizeof(T)); }  \
  T clz__##S(T x) { return clz((uint)(U)x) - (32 - 8 * sizeof(T)); } \
  T popcount__##S(T x) { return popcount((uint)(U)x); }

#define WIDE_UNSIGNED(T, S)                           \
  ANY_INTEGER(T, S)                                   \
  T add_sat__##S(T x, T y) { return x + min(y, ~x); } \
  T sub_sat__##S(T x, T y) { return x - min(x, y); }

// Clamping y first keeps every step in range.
#define WIDE_SIGNED(T, S, U, LOWEST, HIGHEST)                                                      \
  ANY_INTEGER(T, S)                                                                                \
  SIGNED_BIT_COUNTS(T, S, U)                                                                       \
  T add_sat__##S(T x, T y) { return x + clamp(y, LOWEST - min(x, (T)0), HIGHEST - max(x, (T)0)); } \
  T sub_sat__##S(T x, T y) {                                                                       \
    return x - clamp(y, max(x, (T)(-1)) - HIGHEST, min(x, (T)(-1)) - LOWEST);                      \
  }

NARROW(char, i8, uchar, int)
NARROW(uchar, u8, uchar, uint)
NARROW(short, i16, ushort, int)
NARROW(ushort, u16, ushort, uint)
WIDE_SIGNED(int, i32, uint, INT_MIN, INT_MAX)
WIDE_UNSIGNED(uint, u32)
WIDE_SIGNED(long, i64, ulong, LONG_MIN, LONG_MAX)
WIDE_UNSIGNED(ulong, u64)
SATURATE_THROUGH(int, i32, long)
SATURATE_THROUGH(uint, u32, ulong)

ulong mad_sat__u64(ulong x, ulong y, ulong z) {
  return mul_hi(x, y) != 0 ? ULONG_MAX : add_sat(x * y, z);
}

long mad_sat__i64(long x, long y, long z) {
  const ulong low = (ulong)x * (ulong)y + (ulong)z;
  const long high = mul_hi(x, y) + (z >> 63) + (low < (ulong)z);
  return high == (long)low >> 63 ? (long)low : high < 0 ? LONG_MIN : LONG_MAX;
}
