// The native_ functions, which are also what -cl-fast-relaxed-math calls, and the half_ ones.
//
// The native_ functions keep the limits that OpenCL sets for relaxed maths. They save the work that
// subnormal numbers, special values and large angles take.

float native_divide__f32(float x, float y) { return x / y; }
float native_recip__f32(float x) { return 1 / x; }
float native_rsqrt__f32(float x) { return rsqrt(x); }
float native_sqrt__f32(float x) { return sqrt(x); }

// The lowest exponent makes a zero, and the highest an infinity.
float native_exp2__f32(float x) {
  x = limit__f32(x, -127, 128);
  const float n = floor(x);
  const float fraction = x - n;
  const float power = as_float((uint)(to_int__f32(n) + 127) << 23);
  return mad(fraction, quick_exp2_polynomial__f32(fraction), 1) * power;
}

float native_exp__f32(float x) { return native_exp2(x * M_LOG2E_F); }
float native_exp10__f32(float x) { return native_exp2(x * 3.3219280949f); }

float native_log2__f32(float x) {
  const int exponent = (int)(as_uint(x) - as_uint(M_SQRT1_2_F)) >> 23;
  const float f = as_float(as_uint(x) - ((uint)exponent << 23)) - 1;
  const float result = mad(f, quick_log2_polynomial__f32(f), exponent);
  return x == 0 ? -INFINITY : result;
}

float native_log__f32(float x) { return native_log2(x) * M_LN2_F; }
float native_log10__f32(float x) { return native_log2(x) * 0.30102999566f; }
float native_powr__f32(float x, float y) { return native_exp2(y * native_log2(x)); }

float relaxed_pow__f32(float x, float y) {
  const float size = native_powr(fabs(x), y);
  const bool is_odd = trunc(y * 0.5f) != y * 0.5f;
  return y == 0 ? 1 : x < 0 && is_odd ? -size : size;
}

// sin(x - pi * half_turns), negated if `whole` is odd.
static float signed_sine(float x, float half_turns, float whole) {
  const float r = mad(half_turns, -9.67653589793e-4f, mad(half_turns, -3.140625f, x));
  const float sine = mad(r * r * r, quick_sin_polynomial__f32(r * r), r);
  return as_float(as_uint(sine) ^ (uint)to_int__f32(whole) << 31);
}

float native_sin__f32(float x) {
  const float whole = rint(x * M_1_PI_F);
  return signed_sine(x, whole, whole);
}

float native_cos__f32(float x) {
  const float whole = ceil(x * M_1_PI_F);
  return signed_sine(x, whole - 0.5f, whole);
}

float native_tan__f32(float x) { return native_divide(native_sin(x), native_cos(x)); }
float2 relaxed_sincos__f32(float x) { return (float2)(native_sin(x), native_cos(x)); }

// These must keep the special values.
float half_cos__f32(float x) { return cos(x); }
float half_divide__f32(float x, float y) { return x / y; }
float half_exp__f32(float x) { return exp(x); }
float half_exp10__f32(float x) { return exp10(x); }
float half_exp2__f32(float x) { return exp2(x); }
float half_log__f32(float x) { return log(x); }
float half_log10__f32(float x) { return log10(x); }
float half_log2__f32(float x) { return log2(x); }
float half_powr__f32(float x, float y) { return powr(x, y); }
float half_recip__f32(float x) { return 1 / x; }
float half_rsqrt__f32(float x) { return rsqrt(x); }
float half_sin__f32(float x) { return sin(x); }
float half_sqrt__f32(float x) { return sqrt(x); }
float half_tan__f32(float x) { return tan(x); }
