// Small kernels, written as they would be without fusion in mind.

kernel void scale(global float* out, const global float* in, float factor, int n) {
  int i = get_global_id(0);
  if (i < n) out[i] = in[i] * factor;
}

kernel void shift(global float* out, const global float* in, float amount, int n) {
  int i = get_global_id(0);
  if (i < n) out[i] = in[i] + amount;
}

kernel void square(global float* out, const global float* in, float factor, int n) {
  int i = get_global_id(0);
  if (i < n) out[i] = factor * in[i] * in[i];
}

kernel void root(global float* out, const global float* in, float floor, int n) {
  int i = get_global_id(0);
  if (i < n) out[i] = sqrt(fmax(in[i], floor));
}

kernel void limit(global float* out, const global float* in, float highest, int n) {
  int i = get_global_id(0);
  if (i < n) out[i] = in[i] > highest ? highest : in[i];
}

kernel void to_linear(global float* out, const global uchar* in, int w, int h) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= w || y >= h) return;
  out[y * w + x] = in[y * w + x] * (1.0f / 255);
}

kernel void sharpen(global float* out, const global float* in, int w, int h) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= w || y >= h) return;
  float around = in[y * w + max(x - 1, 0)] + in[y * w + min(x + 1, w - 1)] +
                 in[max(y - 1, 0) * w + x] + in[min(y + 1, h - 1) * w + x];
  out[y * w + x] = 5 * in[y * w + x] - around;
}

kernel void to_bytes(global uchar* out, const global float* in, int n) {
  int i = get_global_id(0);
  if (i < n) out[i] = convert_uchar_sat_rte(in[i] * 255);
}

kernel void squared_error(global float* out, const global float* a, const global float* b, int w) {
  int i = get_global_id(1) * w + get_global_id(0);
  out[i] = (a[i] - b[i]) * (a[i] - b[i]);
}

kernel void power(global float* out, const global float2* spectrum) {
  float2 z = spectrum[get_global_id(0)];
  out[get_global_id(0)] = z.x * z.x + z.y * z.y;
}

kernel void window(global float2* out, const global short2* samples, const global float* weights) {
  size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
  out[i] = convert_float2(samples[i]) * weights[get_global_id(0)];
}
