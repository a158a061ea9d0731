// The maths functions that take a number apart, or whose result is exact or rounded once.

Real NAME(fdim)(Real x, Real y) { return x <= y ? K(0.0) : x - y; }

Real NAME(maxmag)(Real x, Real y) {
  return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y);
}

Real NAME(minmag)(Real x, Real y) {
  return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y);
}

Real PASTE(nan__u, BITS)(Unsigned code) {
  const Unsigned quiet = (Unsigned)1 << (FRACTION_BITS - 1);
  return as_real(as_unsigned(INF) | quiet | (code & (quiet - 1)));
}

Real NAME(nextafter)(Real x, Real y) {
  const Unsigned step = (x < y) == (x > 0) ? 1 : -1;
  const Real smallest = copysign(as_real((Unsigned)1), y);
  const Real next = x == 0 ? smallest : as_real(as_unsigned(x) + step);
  return isunordered(x, y) ? x + y : x == y ? y : next;
}

// The number just below a half cannot carry a smaller fraction upwards.
Real NAME(round)(Real x) { return trunc(x + copysign(K(0.5) - EPSILON / 4, x)); }

Real2 NAME(modf)(Real x) {
  const Real whole = trunc(x);
  return (Real2)(copysign(isinf(x) ? K(0.0) : x - whole, x), whole);
}

Real2 NAME(fract)(Real x) {
  const Real whole = floor(x);
  const Real part = x - whole == 1 ? 1 - EPSILON / 2 : x - whole;
  return (Real2)(isinf(x) || x == 0 ? copysign(K(0.0), x) : part, whole);
}

WithInt NAME(frexp)(Real x) {
  const bool is_subnormal = fabs(x) < SMALLEST_NORMAL;
  const Unsigned bits = as_unsigned(is_subnormal ? x * INVERSE_EPSILON : x);
  const Unsigned field = bits & as_unsigned(INF);
  const int exponent =
      (int)(field >> FRACTION_BITS) - (BIAS - 1) - (is_subnormal ? FRACTION_BITS : 0);
  const Real fraction = as_real((bits ^ field) | as_unsigned(K(0.5)));
  const bool is_special = x == 0 || !isfinite(x);
  return (WithInt){is_special ? x : fraction, is_special ? 0 : exponent};
}

int NAME(ilogb)(Real x) {
  const int exponent = NAME(frexp)(x).integer - 1;
  return x == 0 ? FP_ILOGB0 : isfinite(x) ? exponent : INT_MAX;
}

Real NAME(logb)(Real x) {
  const Real exponent = NAME(frexp)(x).integer - 1;
  return x == 0 ? -INF : isfinite(x) ? exponent : fabs(x);
}

// x * 2^n, rounded once, for x near 1 and n within a little of the whole range of exponents.
static Real NAME(scale)(Real x, int n) {
  const int first = n >> 1;
  return x * POWER_OF_TWO(first) * POWER_OF_TWO(n - first);
}

Real NAME(ldexp)(Real x, int n) {
  const WithInt parts = NAME(frexp)(x);
  const int exponent = parts.integer + clamp(n, -4 * BIAS, 4 * BIAS);
  return NAME(scale)(parts.real, clamp(exponent, -BIAS - FRACTION_BITS - 2, BIAS + 2));
}

// The remainder and the quotient, for positive x and y whose quotient has bits to spare. The
// rounded quotient may be one too high, but the remainder is exact.
static Real2 NAME(short_division)(Real x, Real y) {
  const Real quotient = trunc(x / y);
  const Real rest = x < y ? x : fma(-quotient, y, x);
  return rest < 0 ? (Real2)(rest + y, quotient - 1) : (Real2)(rest, quotient);
}

Real NAME(fmod)(Real x, Real y) {
  const Real divisor = fabs(y);
  Real rest = isfinite(x) && divisor > 0 ? fabs(x) : NOT_A_NUMBER;
  while (rest >= divisor * (INVERSE_EPSILON / 2)) {
    const int shift = ilogb(rest) - ilogb(divisor) - (FRACTION_BITS - 2);
    rest = NAME(short_division)(rest, ldexp(divisor, shift)).x;
  }
  return copysign(NAME(short_division)(rest, divisor).x, x);
}

WithInt NAME(remquo)(Real x, Real y) {
  const Real divisor = fabs(y);
  const Real2 division = NAME(short_division)(fmod(fabs(x), 128 * divisor), divisor);
  const Real rest = division.x;
  const int below = (int)division.y;
  const bool rounds_up = rest > divisor - rest || (rest == divisor - rest && (below & 1) != 0);
  const Real nearest = rounds_up ? rest - divisor : rest;
  const int quotient = (below + rounds_up) & 127;
  return (WithInt){signbit(x) ? -nearest : nearest,
                   signbit(x) != signbit(y) ? -quotient : quotient};
}

Real NAME(remainder)(Real x, Real y) { return NAME(remquo)(x, y).real; }

Real NAME(rsqrt)(Real x) { return 1 / sqrt(x); }

Real NAME(hypot)(Real x, Real y) {
  const Real result = length((Real2)(x, y));
  return isinf(x) || isinf(y) ? INF : result;
}
