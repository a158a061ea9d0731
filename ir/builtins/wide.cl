// Numbers of twice the precision, each held as the sum of `x` and a far smaller `y`.

#define Wide Real2
#define WIDE_CONSTANT(name) (Wide)(PART(name, 0), PART(name, 1))

static Wide NAME(widen)(Real a) { return (Wide)(a, 0); }

static Wide NAME(exact_sum)(Real a, Real b) {
  const Real sum = a + b;
  const Real b_part = sum - a;
  return (Wide)(sum, (a - (sum - b_part)) + (b - b_part));
}

// For |a| >= |b|.
static Wide NAME(ordered_sum)(Real a, Real b) {
  const Real sum = a + b;
  return (Wide)(sum, b - (sum - a));
}

static Wide NAME(exact_product)(Real a, Real b) {
  const Real product = a * b;
  return (Wide)(product, fma(a, b, -product));
}

#if BITS == 32
// The fma of three halves, whose product is exact. An inexact sum is made odd, so that it cannot
// pass for a tie when it is rounded again, to a half.
float odd_fma__f32(float a, float b, float c) {
  const Wide sum = exact_sum__f32(a * b, c);
  const uint truncated = as_uint(sum.x) - (signbit(sum.x) != signbit(sum.y));
  return islessgreater(sum.y, 0.0f) ? as_float(truncated | 1) : sum.x;
}
#endif

static Wide NAME(wide_add)(Wide a, Wide b) {
  const Wide sum = NAME(exact_sum)(a.x, b.x);
  return NAME(ordered_sum)(sum.x, sum.y + (a.y + b.y));
}

static Wide NAME(wide_multiply)(Wide a, Wide b) {
  const Wide product = NAME(exact_product)(a.x, b.x);
  return (Wide)(product.x, mad(a.x, b.y, mad(a.y, b.x, product.y)));
}

static Wide NAME(wide_divide)(Real a, Wide b) {
  const Real inverse = 1 / b.x;
  const Real quotient = a * inverse;
  return (Wide)(quotient, mad(-quotient, b.y, fma(-quotient, b.x, a)) * inverse);
}
