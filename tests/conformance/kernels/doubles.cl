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
