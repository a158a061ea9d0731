// Floating-point functions.

kernel void fma_float(global float* out, global const float* xs, global const float* ys) {
  int i = get_global_id(0);
  out[i] = fma(xs[i], ys[i], -1.0f);
}

// A function's result is wanted by some work-items only, in a loop that they leave one by one.
kernel void under_divergence(global float* out, global const float* xs, float uniform) {
  int i = get_global_id(0);
  float sum = 0;
  for (int k = 0; k < i % 4; k++) sum += xs[i] > 1 ? log(xs[i] + k) : exp(uniform) * cos(xs[i]);
  out[i] = sum;
}

#define RESULT(value) out[row++ * get_global_size(0) + i] = (value)

kernel void exact(global float* out, global const float* xs, global const float* ys) {
  int i = get_global_id(0), row = 0;
  float x = xs[i], y = ys[i], whole;
  RESULT(fabs(x));
  RESULT(floor(x));
  RESULT(ceil(x));
  RESULT(trunc(x));
  RESULT(round(x));
  RESULT(rint(x));
  RESULT(copysign(x, y));
  RESULT(fmin(x, y) + 0.0f);  // Adding zero hides which of two zeros was chosen.
  RESULT(fmax(x, y) + 0.0f);
  RESULT(sign(x));
  RESULT(ldexp(x, 3));
  RESULT(modf(x, &whole));
  RESULT(whole);
}

kernel void relations(global int* out, global const float* xs, global const float* ys) {
  int i = get_global_id(0), row = 0;
  float x = xs[i], y = ys[i];
  RESULT(x < y);
  RESULT(x >= y);
  RESULT(x == y);
  RESULT(x != y);
  RESULT(!(x > y));
  RESULT(!x);
  RESULT(isnan(x));
  RESULT(isinf(x));
  RESULT(isfinite(x));
  RESULT(signbit(x));
  RESULT(isunordered(x, y));
  RESULT(islessequal(x, y));
  RESULT(isnan((float2)(x, y)).y);
  RESULT(isgreater((float4)(x), (float4)(y)).z);
  RESULT(x == INFINITY || x == -FLT_MAX);
}

kernel void everyday(global float* out, global const float* xs, global const float* ys) {
  int i = get_global_id(0), row = 0;
  float x = xs[i], y = ys[i], other;
  int exponent;
  RESULT(clamp(x, 1.0f, 2.5f));
  RESULT(min(x, y) + 2 * max(x, y));
  RESULT(mix(x, y, 0.25f));
  RESULT(step(x, y));
  RESULT(smoothstep(1.0f, 3.0f, x));
  RESULT(degrees(x));
  RESULT(radians(x));
  RESULT(mad(x, y, 1.0f));
  RESULT(fract(x, &other));
  RESULT(other);
  RESULT(sincos(x, &other));
  RESULT(other);
  RESULT(frexp(x, &exponent));
  RESULT(exponent);
  RESULT(powr(x, y));
  RESULT(x * M_PI_F);
}

kernel void approximate(global float* out, global const float* xs, global const float* ys) {
  int i = get_global_id(0), row = 0;
  float x = xs[i], y = ys[i];
  RESULT(native_sqrt(x));
  RESULT(native_rsqrt(x));
  RESULT(native_exp(x));
  RESULT(native_log(x));
  RESULT(native_sin(x));
  RESULT(native_cos(x));
  RESULT(native_divide(x, y));
  RESULT(half_recip(x));
  RESULT(fast_length((float2)(x, y)));
  RESULT(x * 0.1 + 2.0);  // Doubles where the device has them, and floats where it does not.
}
