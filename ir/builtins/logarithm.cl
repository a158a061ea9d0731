// Logarithms, powers, roots and the inverse hyperbolic functions.

// Splits a positive, finite x into (1 + f) * 2^e, with 1 + f within a factor sqrt(2) of 1.
// Gives (f, e).
static Real2 NAME(log_parts)(Real x) {
  const bool is_subnormal = x < SMALLEST_NORMAL;
  const Unsigned bits = as_unsigned(is_subnormal ? x * INVERSE_EPSILON : x);
  const Unsigned lowest = as_unsigned(BY_TYPE(M_SQRT1_2_F, M_SQRT1_2));
  const Signed exponent = (Signed)(bits - lowest) >> FRACTION_BITS;
  return (Real2)(as_real(bits - ((Unsigned)exponent << FRACTION_BITS)) - 1,
                 (int)exponent - (is_subnormal ? FRACTION_BITS : 0));
}

static Real NAME(log_near_one)(Real f) { return mad(f * f, NAME(log_polynomial)(f), f); }

// `result` if x is positive and finite, or else what every logarithm gives.
static Real NAME(log_or_special)(Real result, Real x) {
  return x > 0 ? (x < INF ? result : x) : x == 0 ? -INF : NOT_A_NUMBER;
}

Real NAME(log)(Real x) {
  const Real2 parts = NAME(log_parts)(x);
  const Real low = mad(parts.y, PART(LN2, 1), NAME(log_near_one)(parts.x));
  return NAME(log_or_special)(mad(parts.y, PART(LN2, 0), low), x);
}

Real NAME(log2)(Real x) {
  const Real2 parts = NAME(log_parts)(x);
  return NAME(log_or_special)(mad(NAME(log_near_one)(parts.x), LOG2_E, parts.y), x);
}

Real NAME(log10)(Real x) {
  const Real2 parts = NAME(log_parts)(x);
  const Real low = mad(NAME(log_near_one)(parts.x), LOG10_E, parts.y * PART(LOG10_2, 1));
  return NAME(log_or_special)(mad(parts.y, PART(LOG10_2, 0), low), x);
}

// Adds back, to first order, what rounding 1 + x lost.
Real NAME(log1p)(Real x) {
  const Real sum = 1 + x;
  const Real2 parts = NAME(log_parts)(sum);
  const Real f = parts.x;
  const Real low = mad(parts.y, PART(LN2, 1), (x - (sum - 1)) / sum);
  const Real result = mad(parts.y, PART(LN2, 0), f + mad(f * f, NAME(log_polynomial)(f), low));
  return x == 0 ? x : NAME(log_or_special)(result, sum);
}

// log(1 + f) is 2 atanh(s), with s = f / (2 + f).
static Wide NAME(wide_log)(Real x) {
  const Real2 parts = NAME(log_parts)(x);
  const Wide s = NAME(wide_divide)(parts.x, NAME(ordered_sum)(2, parts.x));
  const Wide square = NAME(wide_multiply)(s, s);
  Wide factor = NAME(ordered_sum)(PART(TWO_THIRDS, 0), square.x * NAME(atanh_polynomial)(square.x));
  factor.y += PART(TWO_THIRDS, 1);
  const Wide tail = NAME(wide_multiply)(NAME(wide_multiply)(square, s), factor);

  const Wide first = NAME(ordered_sum)(parts.y * PART(LN2, 0), 2 * s.x);
  const Wide second = NAME(ordered_sum)(first.x, tail.x);
  const Real low = mad(parts.y, PART(LN2, 1), (first.y + second.y) + mad(K(2.0), s.y, tail.y));
  const Wide result = NAME(ordered_sum)(second.x, low);
  return (Wide)(NAME(log_or_special)(result.x, x), result.y);
}

// exp(y log(x)), with the special values that this formula gives.
static Real NAME(power)(Real x, Wide y) {
  return NAME(wide_exp)(NAME(wide_multiply)(NAME(wide_log)(x), y));
}

static Wide NAME(widen_int)(int n) { return NAME(exact_sum)(n & ~0xff, n & 0xff); }

Real NAME(powr)(Real x, Real y) { return NAME(power)(x, NAME(widen)(y)); }

Real NAME(pow)(Real x, Real y) {
  const bool is_whole = trunc(y) == y;
  const bool is_odd = is_whole && fabs(y) >= 1 && trunc(y * K(0.5)) != y * K(0.5);
  const Real size = NAME(powr)(fabs(x), y);
  const Real result = y == 0 || (fabs(x) == 1 && (x > 0 || is_whole)) ? 1 : size;
  return x < 0 && x > -INF && !is_whole ? NOT_A_NUMBER : is_odd ? copysign(result, x) : result;
}

Real NAME(pown)(Real x, int n) {
  const Real size = NAME(power)(fabs(x), NAME(widen_int)(n));
  return n == 0 ? 1 : (n & 1) != 0 ? copysign(size, x) : size;
}

Real NAME(rootn)(Real x, int n) {
  const Real size = NAME(power)(fabs(x), NAME(wide_divide)(1, NAME(widen_int)(n)));
  return (n & 1) != 0 ? copysign(size, x) : n == 0 || x < 0 ? NOT_A_NUMBER : size;
}

// One step of Newton's method from a close guess.
Real NAME(cbrt)(Real x) {
  const Real guess = exp2(log2(fabs(x)) * (K(1.0) / 3));
  const Real root = mad(fabs(x) / (guess * guess) - guess, K(1.0) / 3, guess);
  // Not x itself for zero: a device that flushes finds a subnormal equal to it.
  return copysign(x == 0 ? 0 : isinf(x) ? INF : root, x);
}

// Where x^2 would swamp the 1 beside it, or overflow, both of these are log(2 x).
Real NAME(asinh)(Real x) {
  const Real size = fabs(x);
  const bool is_large = size > INVERSE_EPSILON;
  const Real excess = size + size * size / (1 + sqrt(mad(size, size, 1)));
  return copysign(log1p(is_large ? size : excess) + (is_large ? LN2 : 0), x);
}

Real NAME(acosh)(Real x) {
  const bool is_large = x > INVERSE_EPSILON;
  const Real above_one = x < 1 ? NOT_A_NUMBER : x - 1;
  const Real excess = above_one + sqrt(mad(above_one, above_one, 2 * above_one));
  return log1p(is_large ? above_one : excess) + (is_large ? LN2 : 0);
}

Real NAME(atanh)(Real x) {
  const Real size = fabs(x) > 1 ? NOT_A_NUMBER : fabs(x);
  return copysign(K(0.5) * log1p(2 * size / (1 - size)), x);
}
