// The operators and casts of every scalar type but double.
#include "twin.h"

ulong load_wide(global const uint* in, int i, int n) { return (ulong)in[n + i] << 32 | in[i]; }

// Each result is widened to 64 bits, so its type shows as well as its value.
#define RESULT(value) ((global long*)out)[row++ * n + i] = (value)

// `Wrapping` is an unsigned type in which sums and products of T do not overflow.
#define INTEGER_OPERATORS(T, Wrapping)                                                           \
  TWIN(operators_on_##T) {                                                                       \
    WORK_ITEM(i);                                                                                \
    T a = load_wide(in, i, n), b = load_wide(in + 2 * n, i, n);                                  \
    int row = 0;                                                                                 \
    RESULT((T)((Wrapping)a + b));                                                                \
    RESULT((T)((Wrapping)a - b));                                                                \
    RESULT((T)((Wrapping)a * b));                                                                \
    RESULT(a / 2 - b / 4);                                                                       \
    RESULT(-(a / 2));                                                                            \
    RESULT(b == 0 || b == (T) - 1 ? 0 : a / b);                                                  \
    RESULT(b == 0 || b == (T) - 1 ? 0 : a % b);                                                  \
    RESULT(a / 7 + a % 10);                                                                      \
    RESULT(a / (T)(n % 100 + 1) - a % 8);                                                        \
    RESULT((a & b) ^ (~a | 0x55));                                                               \
    RESULT(a >> (b & 7));                                                                        \
    RESULT((T)((Wrapping)a << (b & 7)));                                                         \
    RESULT((a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a != b) + 16 * (a > b) + 32 * (a >= b)); \
    RESULT(!a + 2 * (a && b) + 4 * (a || b) + 8 * (bool)a + 16 * (a < 1u) + 32 * (a < 1L));      \
    RESULT((char)a + 3L * (uchar)a + 5L * (short)a + 7L * (ushort)a);                            \
    RESULT((int)a + 3L * (uint)a);                                                               \
    RESULT(as_uint((float)a));                                                                   \
    RESULT((T)((float)(a / 4) * 0.75f));                                                         \
    RESULT(a /= 3);                                                                              \
    RESULT(a += b / 2);                                                                          \
    RESULT(a--);                                                                                 \
    RESULT(a ^= b);                                                                              \
    RESULT(a >>= 2);                                                                             \
    RESULT(++a);                                                                                 \
    RESULT(a %= 100);                                                                            \
  }

INTEGER_OPERATORS(char, uint)
INTEGER_OPERATORS(uchar, uint)
INTEGER_OPERATORS(short, uint)
INTEGER_OPERATORS(ushort, uint)
INTEGER_OPERATORS(int, uint)
INTEGER_OPERATORS(uint, uint)
INTEGER_OPERATORS(long, ulong)
INTEGER_OPERATORS(ulong, ulong)

TWIN(operators_on_float) {
  WORK_ITEM(i);
  float a = (int)in[i] * 0x1p-12f, b = (short)in[n + i];
  int row = 0;
  RESULT(as_uint(a + b));
  RESULT(as_uint(a - b));
  RESULT(as_uint(a * b));
  RESULT(as_uint(-a));
  RESULT((int)a);
  RESULT((long)(a * b));
  RESULT(!a + 2 * (a && b) + 4 * (bool)(a * 0x1p-30f));
  RESULT(as_uint(a++));
  RESULT(as_uint(--a));
  int whole = in[i] % 1000;
  RESULT(whole *= 0.75f);
}

// Reassociating, or fusing across statements, changes these.
TWIN(float_operations_round_one_by_one) {
  WORK_ITEM(i);
  float a = 1.0f + (in[i] % 4096) * 0x1p-23f, big = 0x1p20f;
  float square = a * a;
  float rest = square - 1.0f;
  out[i] = as_uint(rest);
  out[n + i] = as_uint((a + big) - big);
}

TWIN(integers_lose_digits_on_a_trip_through_float) {
  WORK_ITEM(i);
  uint x = in[i] >> 2;
  ulong wide = (ulong)x * in[n + i];
  int row = 0;
  RESULT((uint)(float)x);
  RESULT((ulong)(float)(ulong)x);
  RESULT((ulong)(float)wide);
  RESULT((long)(float)-(long)wide);
  RESULT((long)(double)(long)wide);
}

TWIN(narrow_types_promote_and_wrap) {
  WORK_ITEM(i);
  uchar a = in[i], b = in[n + i];
  short c = in[2 * n + i];
  int row = 0;
  RESULT((a + b) / 2);
  RESULT(a - b);
  RESULT(a * c);
  RESULT(a << 12);
  RESULT(-a);
  RESULT(a += 200);
  RESULT(c *= b);
  RESULT(b--);
  RESULT(b /= -3);
  RESULT(c + 1u);
}

// There are more divisors here than a GPU backend prepares reciprocals for.
TWIN(division_by_arguments) {
  WORK_ITEM(i);
  int row = 0;
  int a = in[i];
  ulong wide = (ulong)in[i] << in[n + i] % 3 * 16;
  RESULT(in[i] / (uint)n + in[i] % (uint)n);
  RESULT(a / -n - a % -n);
  RESULT(in[i] / (0xffffffffu - n % 2));
  RESULT(wide / get_global_size(0) + wide % get_global_size(0));
  RESULT((long)wide / (n - 100L) - (long)wide % (n - 100L));
  RESULT(a / (n % 2 + 1));
  RESULT(a % (n * n));
  RESULT(a / (1000 / n));
}

// Each of these has been printed wrongly by some compiler.
TWIN(awkward_literals) {
  WORK_ITEM(i);
  long x = in[i] % 16;
  int row = 0;
  RESULT(x + (-2147483647 - 1));
  RESULT(x + (-9223372036854775807L - 1));
  RESULT(x ^ 0xffffffffffffffffUL);
  RESULT(x + 4294967295u + 2147483648);
  RESULT(x - -3 - (-(-x)));
  RESULT(x + '\377' + 'a' + 017);
  RESULT(as_uint(x & 1 ? -0.0f : 0.1f));
  RESULT(as_uint(x & 1 ? 3.40282347e38f : 1.17549435e-38f));
  RESULT(as_uint(x & 1 ? 16777216.0f : 1.00000012f));
  RESULT(as_uint(x * 1e10f));
  RESULT(sizeof(size_t) + 16 * sizeof(out) + 256 * sizeof(long));
}

// A float keeps only 24 bits, so these trips change a large number.
TWIN(integers_through_floats) {
  WORK_ITEM(i);
  int row = 0;
  RESULT((ulong)(float)in[i]);
  RESULT((long)(float)(int)in[n + i]);
  RESULT((uint)(float)(in[2 * n + i] >> 1));
  RESULT((int)(float)((int)in[3 * n + i] >> 1));
  RESULT((ulong)(double)((ulong)in[4 * n + i] * 0x7fffffff));
}

// A narrow result wraps before anything else sees it.
TWIN(narrow_results_wrap) {
  WORK_ITEM(i);
  int row = 0;
  uchar chosen = in[i] & 1 ? 0x80 : (uchar)in[n + i];
  RESULT((int)(signed char)-chosen);
  ushort wide = in[i] & 2 ? 0x8000 : (ushort)in[2 * n + i];
  RESULT((int)(short)-wide);
}

// The lowest `width` bits from `place` up, with a sign.
#define FIELD(word, place, width) ((int)((word) << (32 - (place) - (width))) >> (32 - (width)))
#define SIGNED_BYTE(word, place) ((signed char)((word) >> (place)))
#define UNSIGNED_BYTE(word, place) ((uchar)((word) >> (place)))
#define DOT(A, a, B, b) \
  (A(a, 0) * B(b, 0) + A(a, 8) * B(b, 8) + A(a, 16) * B(b, 16) + A(a, 24) * B(b, 24))

// Compilers make dot products of these, and must not take the bits between the fields.
TWIN(sums_of_signed_fields) {
  WORK_ITEM(i);
  int row = 0;
  uint a = in[i], b = in[n + i], c = in[2 * n + i], d = in[3 * n + i], e = in[4 * n + i];
  uint f = in[5 * n + i], g = in[6 * n + i];
  RESULT(i + SIGNED_BYTE(a, 0) * 3 + SIGNED_BYTE(a, 16) * 5);
  RESULT(i + FIELD(b, 0, 12) * 100 + FIELD(b, 16, 12) * 7);
  RESULT(i + ((short)(c << 4) >> 4) * 9 + ((short)(c >> 12) >> 4) * 3);
  RESULT(i + (((int)(d & 15) ^ 8) - 8) * 3 + (((int)(d >> 16 & 15) ^ 8) - 8) * 5);
  RESULT(FIELD(e, 0, 4) * 3 + FIELD(e, 8, 4) * 5 + FIELD(e, 16, 4) * 7 + FIELD(e, 24, 4) * 9);
  RESULT(i + DOT(SIGNED_BYTE, f, SIGNED_BYTE, g));
  RESULT(DOT(SIGNED_BYTE, f, UNSIGNED_BYTE, e) + DOT(UNSIGNED_BYTE, g, UNSIGNED_BYTE, e));
}

// A compiler may turn this into logic on one bit, and must then cut the quotient to that bit.
TWIN_FUNCTION(lowest_bit_of_quotient) {
  ulong quotient = ((ulong)y << 32 | x) / (ulong)(short)(x | 1);
  return ((quotient ^ -(ulong)(x < y)) & 1) == 1 ? 7 : 9;
}
