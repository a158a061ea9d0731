// Halves as storage and, where the device has cl_khr_fp16, as numbers. Each kernel writes a row of
// results for each operation.

#define AT(row) (row) * get_global_size(0) + i

kernel void load_all(global float* out, global const half* halves) {
  int i = get_global_id(0);
  out[i] = vload_half(i, halves);
}

kernel void store_rounded(global half* out, global const float* xs) {
  int i = get_global_id(0);
  vstore_half(xs[i], AT(0), out);
  vstore_half_rte(xs[i], AT(1), out);
  vstore_half_rtz(xs[i], AT(2), out);
  vstore_half_rtp(xs[i], AT(3), out);
  vstore_half_rtn(xs[i], AT(4), out);
}

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void arithmetic(global half* out, global const half* xs, global const half* ys) {
  int i = get_global_id(0);
  half x = xs[i], y = ys[i], whole;
  out[AT(0)] = x + y;
  out[AT(1)] = x - y;
  out[AT(2)] = x * y;
  out[AT(3)] = x / y;
  out[AT(4)] = sqrt(x);
  out[AT(5)] = fract(x, &whole);
  out[AT(6)] = nextafter(x, y);
  out[AT(7)] = nan(as_ushort(x));
}

kernel void fused(global half* out, global const half* xs, global const half* ys) {
  int i = get_global_id(0);
  out[AT(0)] = fma(xs[i], 1.5h, ys[i]);
}

#endif
