// The native_ and half_ functions may be less accurate than the full ones, but need not be.

#define APPROXIMATE(name, parameters, result)              \
  float native_##name##__f32 parameters { return result; } \
  float half_##name##__f32 parameters { return result; }

APPROXIMATE(cos, (float x), cos(x))
APPROXIMATE(divide, (float x, float y), x / y)
APPROXIMATE(exp, (float x), exp(x))
APPROXIMATE(exp10, (float x), exp10(x))
APPROXIMATE(exp2, (float x), exp2(x))
APPROXIMATE(log, (float x), log(x))
APPROXIMATE(log10, (float x), log10(x))
APPROXIMATE(log2, (float x), log2(x))
APPROXIMATE(powr, (float x, float y), powr(x, y))
APPROXIMATE(recip, (float x), 1 / x)
APPROXIMATE(rsqrt, (float x), rsqrt(x))
APPROXIMATE(sin, (float x), sin(x))
APPROXIMATE(sqrt, (float x), sqrt(x))
APPROXIMATE(tan, (float x), tan(x))
