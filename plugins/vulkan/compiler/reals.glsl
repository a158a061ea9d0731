// Built-ins of floating-point numbers. Read once with BITS as 32, and once as 64.

#if BITS == 32
#define Real float
#define Unsigned uint
#define as_real uintBitsToFloat
#define as_unsigned floatBitsToUint
#define FORMAT ivec2(23, 8)
#define FUSES fuses_floats
#define SAFE_EXPONENT 40
#else
#define Real double
#define Unsigned uint64_t
#define as_real uint64BitsToDouble
#define as_unsigned doubleBitsToUint64
#define FORMAT ivec2(52, 11)
#define FUSES fuses_doubles
#define SAFE_EXPONENT 100
#endif

#define SIGN (Unsigned(1) << BITS - 1)
#define FRACTION ((Unsigned(1) << FORMAT.x) - 1u)
#define INFINITE (~SIGN & ~FRACTION)

Real cl_copysign(Real x, Real y) { return as_real(as_unsigned(x) & ~SIGN | as_unsigned(y) & SIGN); }
Real cl_fabs(Real x) { return as_real(as_unsigned(x) & ~SIGN); }
Real cl_floor(Real x) { return cl_copysign(floor(x), x); }
Real cl_ceil(Real x) { return cl_copysign(ceil(x), x); }
Real cl_trunc(Real x) { return cl_copysign(trunc(x), x); }
Real cl_rint(Real x) { return cl_copysign(roundEven(x), x); }
Real cl_fmin(Real x, Real y) { return isnan(x) ? y : y < x ? y : x; }
Real cl_fmax(Real x, Real y) { return isnan(x) ? y : y > x ? y : x; }
Real cl_sqrt(Real x) { return sqrt(x); }

bool is_finite(Real x) { return (as_unsigned(x) & INFINITE) != INFINITE; }
bool has_parts(Real x) { return x != 0 && is_finite(x); }
Parts parts_of(Real x) { return take_apart(as_unsigned(x), FORMAT); }
int exponent_of(Real x) { return int((as_unsigned(x) & INFINITE) >> FORMAT.x) - bias_of(FORMAT); }

#if BITS == 32 && HAS_DOUBLES

// The product is exact as a double. Rounding the sum to odd makes a second rounding harmless.
float emulated_fma(float a, float b, float c) {
  precise double product = double(a) * double(b);
  precise double sum = product + double(c);
  precise double c_part = sum - product;
  precise double lost = (product - (sum - c_part)) + (double(c) - c_part);
  const uint64_t bits = doubleBitsToUint64(sum);
  const uint64_t odd = bits - uint64_t((lost < 0) != (sum < 0)) | 1ul;
  return float(uint64BitsToDouble(abs(lost) > 0 ? odd : bits));
}

#else

Real emulated_fma(Real a, Real b, Real c) {
  const Parts sum = fused_parts(parts_of(a), parts_of(b), parts_of(c));
  const Real rounded = as_real(Unsigned(sum.significand == 0ul ? 0ul : put_together(sum, FORMAT)));
  precise Real product = a * b;
  precise Real plain = product + c;
  if (!has_parts(a) || !has_parts(b)) return plain;
  return c == 0 ? product : is_finite(c) ? rounded : c;
}

#endif

Real cl_fma(Real a, Real b, Real c) {
  precise Real result;
  if (FUSES) {
    result = fma(a, b, c);
  } else {
    result = emulated_fma(a, b, c);
  }
  return result;
}

// Markstein's division: a correctly rounded reciprocal, then two corrections by exact remainders.
// The exponents must be safe, so that nothing on the way overflows or underflows.
Real safe_quotient(Real a, Real b) {
  precise Real inverse = Real(1.0 / float(b));
  inverse = cl_fma(cl_fma(-b, inverse, Real(1)), inverse, inverse);
  inverse = cl_fma(cl_fma(-b, inverse, Real(1)), inverse, inverse);
#if BITS == 64
  inverse = cl_fma(cl_fma(-b, inverse, Real(1)), inverse, inverse);
#endif
  // Newton's steps stop one short for this one significand.
  inverse = as_real(as_unsigned(inverse) | Unsigned((as_unsigned(b) & FRACTION) == FRACTION));
  precise Real quotient = a * inverse;
  quotient = cl_fma(cl_fma(-b, quotient, a), inverse, quotient);
  return cl_fma(cl_fma(-b, quotient, a), inverse, quotient);
}

// The magnitude of x, scaled into [1, 2).
Real mantissa_of(Real x) {
  return as_real(Unsigned(parts_of(x).significand >> 62 - FORMAT.x) | as_unsigned(Real(1)));
}

// a / b, from the rounded quotient of their mantissas and its remainder.
Real rescaled_quotient(Real a, Real b, Real quotient, Real rest) {
  Parts exact = parts_of(quotient);
  exact.exponent += parts_of(a).exponent - parts_of(b).exponent;
  exact.significand += uint64_t(rest > 0) - uint64_t(rest < 0);
  Unsigned bits = Unsigned(put_together(exact, FORMAT));
  if (a == 0 || isinf(b)) bits = 0u;
  if (b == 0 || isinf(a)) bits = INFINITE;
  if (isnan(a) || isnan(b) || a == 0 && b == 0 || isinf(a) && isinf(b)) bits = ~SIGN;
  return as_real(bits | (as_unsigned(a) ^ as_unsigned(b)) & SIGN);
}

Real careful_divide(Real a, Real b) {
  const bool is_safe = max(abs(exponent_of(a)), abs(exponent_of(b))) <= SAFE_EXPONENT;
  Real x = a;
  Real y = b;
  if (!is_safe) {
    x = mantissa_of(a);
    y = mantissa_of(b);
  }
  Real quotient = safe_quotient(x, y);
  if (!is_safe) quotient = rescaled_quotient(a, b, quotient, cl_fma(-y, quotient, x));
  return quotient;
}

// Goldschmidt's steps on a number in [1, 4), then Tuckerman's test for the last bit.
Real careful_sqrt(Real x) {
  const bool is_subnormal = (as_unsigned(x) & INFINITE) == 0u;
  precise Real normal = is_subnormal ? x * Real(1ul << 54) : x;
  const int half_exponent = exponent_of(normal) >> 1;
  const Real square = as_real(as_unsigned(normal) - (Unsigned(2 * half_exponent) << FORMAT.x));

  const Real estimate = Real(inversesqrt(float(square)));
  precise Real root = square * estimate;
  precise Real half_inverse = estimate * Real(0.5);
#if BITS == 64
  const Real error = cl_fma(-root, half_inverse, Real(0.5));
  root = cl_fma(root, error, root);
  half_inverse = cl_fma(half_inverse, error, half_inverse);
#endif
  root = cl_fma(cl_fma(-root, root, square), half_inverse, root);

  Unsigned bits = as_unsigned(root);
  const bool is_low = cl_fma(root, as_real(bits + 1u), -square) < 0;
  const bool is_high = cl_fma(root, as_real(bits - 1u), -square) >= 0;
  bits += Unsigned(is_low) - Unsigned(is_high);
  bits += Unsigned(half_exponent - (is_subnormal ? 27 : 0)) << FORMAT.x;
  return x < 0 ? as_real(~SIGN) : has_parts(x) ? as_real(bits) : x;
}

#if BITS == 32

// Above this, the remainder of a quotient or a root does not underflow.
const float kTiny = 1.0e-23;

// Ziv's test: whether the exact result, about guess + rest * slope, rounds to guess even if the
// correction is a little larger. It fails for one number in 100,000, and if guess is not finite.
bool is_rounded(float guess, float rest, float slope) {
  precise float steeper = slope * 1.00001;
  return cl_fma(rest, steeper, guess) == guess;
}

float cl_exact_divide(float a, float b) {
  precise float inverse = 1.0 / b;
  precise float guess = a * inverse;
  float quotient = cl_fma(cl_fma(-b, guess, a), inverse, guess);
  const bool is_right = is_rounded(quotient, cl_fma(-b, quotient, a), inverse);
  if (!(min(abs(a), abs(quotient)) > kTiny && is_right)) {
    if (a == 0 && has_parts(b)) return as_real((as_unsigned(a) ^ as_unsigned(b)) & SIGN);
    quotient = careful_divide(a, b);
  }
  return quotient;
}

float cl_exact_sqrt(float x) {
  precise float inverse = inversesqrt(x);
  precise float guess = x * inverse;
  precise float slope = -0.5 * inverse;
  float root = cl_fma(cl_fma(guess, guess, -x), slope, guess);
  const bool is_right = is_rounded(root, cl_fma(root, root, -x), slope);
  if (!(x > kTiny && is_right)) {
    if (x == 0) return cl_copysign(0.0, x);  // So is a subnormal, on a device that flushes.
    root = careful_sqrt(x);
  }
  return root;
}

// GLSL's is as accurate as OpenCL's must be, but is defined only above zero.
float cl_rsqrt(float x) {
  return x > 0 ? inversesqrt(x) : as_real(x == 0 ? as_unsigned(x) & SIGN | INFINITE : ~SIGN);
}

#else

double cl_exact_divide(double a, double b) { return careful_divide(a, b); }
double cl_exact_sqrt(double x) { return careful_sqrt(x); }

uint to_half(double x) {
  return has_parts(x) ? uint(put_together(parts_of(x), ivec2(10, 5))) : to_half(float(x));
}

#endif

#undef Real
#undef Unsigned
#undef as_real
#undef as_unsigned
#undef FORMAT
#undef FUSES
#undef SAFE_EXPONENT
#undef SIGN
#undef FRACTION
#undef INFINITE
#undef BITS
