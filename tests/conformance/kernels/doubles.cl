// Double precision, in a file of its own since a device may lack it.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define KERNEL(name, value)                                                                \
  kernel void name(global double* out, global const double* xs, global const double* ys) { \
    int i = get_global_id(0);                                                              \
    double x = xs[i], y = ys[i];                                                           \
    out[i] = (value);                                                                      \
  }

KERNEL(sqrt_double, sqrt(x))
KERNEL(divide_double, x / y)
KERNEL(fma_double, fma(x, y, -1.0))

#define RESULT(value) out[row++ * get_global_size(0) + i] = (value)

kernel void exact(global double* out, global const double* xs, global const double* ys,
                  double scale) {
  int i = get_global_id(0), row = 0;
  double x = xs[i], y = ys[i];
  RESULT(x + y);
  RESULT(x * scale);
  RESULT(x - 0.1);
  RESULT((float)x);
  RESULT((int)x);
  RESULT((long)(x * 1e9));
  RESULT(as_ulong(x));
  RESULT(floor(x) + round(y));
  RESULT(x < y ? fabs(x) : -y);
  RESULT(((double3)(x, y, 1) * 2 > (double3)(y)).x);
}

// A compiler learns these constants only when it unrolls the loop. Their lower words are all equal.
kernel void truncate_constants(global uint* out, global const uint* in) {
  uint i = get_global_id(0), hash = in[i];
  double4 v = in[i];
  for (uint round = 0; round < 6; round++) {
    uint step = 0;
    do {
      if ((char)in[i]) hash = hash * 33 + (uint)(int)(float)in[i];
    } while (++step < 7);
    v.zxwy = (double4)(-8, -17.25, 1.625, -0.5);
  }
  out[i] =
      hash * 33 + (uint)(int)v.x + (uint)(int)v.y * 3 + (uint)(int)v.z * 5 + (uint)(int)v.w * 7;
}
