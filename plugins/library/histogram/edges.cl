// The edges of bins, bit for bit as NumPy's linspace gives them: index * step + low, with both
// results rounded to doubles. It is done in integers, for devices that have no doubles.
//
//   Value           What is compared with edges: float, double, or an unsigned integer.
//   EDGE_DIGITS     The binary digits of the input's floats, or 0 if it has integers.
//   LEAST_EXPONENT  That of the smallest of those floats.

// mantissa * 2^exponent.
typedef struct {
  long mantissa;
  long exponent;
} Number;

static int digits_of(long mantissa) { return 64 - clz(abs(mantissa)); }

// Whatever is shifted out sets the lowest bit, which is enough for a later rounding.
static long shifted_down(long mantissa, int count) {
  count = min(count, 63);
  return mantissa >> count | (mantissa >> count << count != mantissa);
}

// To the nearest, with ties to even.
static Number rounded(Number x, int digits, int least_exponent) {
  const int excess = max(digits_of(x.mantissa) - digits, least_exponent - (int)x.exponent);
  if (excess <= 0) return x;
  const long guarded = excess == 1 ? x.mantissa * 2 : shifted_down(x.mantissa, excess - 2);
  return (Number){(guarded + 1 + (guarded >> 2 & 1)) >> 2, x.exponent + excess};
}

static Number as_double_would(Number x) { return rounded(x, 53, -1074); }

// `x` is not negative.
static Number product_of(Number x, uint factor) {
  const ulong low = (x.mantissa & 0xffffffff) * (ulong)factor;
  const ulong high = (x.mantissa >> 32) * factor + (low >> 32);
  const int excess = max(digits_of(high) - 29, 0);
  const long mantissa = high << (32 - excess) | shifted_down(low & 0xffffffff, excess);
  return as_double_would((Number){mantissa, x.exponent + excess});
}

static Number with_guard_digits(Number x) {
  const int spare = 61 - digits_of(x.mantissa);
  return (Number){x.mantissa << spare, x.mantissa == 0 ? -2000 : x.exponent - spare};
}

static Number sum_of(Number a, Number b) {
  a = with_guard_digits(a);
  b = with_guard_digits(b);
  const long exponent = max(a.exponent, b.exponent);
  return as_double_would((Number){shifted_down(a.mantissa, exponent - a.exponent) +
                                      shifted_down(b.mantissa, exponent - b.exponent),
                                  exponent});
}

// The least input that is not below the edge. An integer one wraps if the type cannot hold it.
static Value edge_at(uint index, Number step, Number low) {
  const Number edge = sum_of(product_of(step, index), low);
#if EDGE_DIGITS
  const Number nearest = rounded(edge, EDGE_DIGITS, LEAST_EXPONENT);
  return ldexp((Value)nearest.mantissa, (int)nearest.exponent);
#else
  return edge.exponent >= 0 ? edge.mantissa << edge.exponent
                            : -(-edge.mantissa >> min(-edge.exponent, 63L));
#endif
}
