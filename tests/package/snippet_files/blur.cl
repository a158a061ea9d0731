kernel void blur(global float* out, const global float* in, int w, int h, local float* tile) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < w && y < h) out[y * w + x] = (in[y * w + x] + in[y * w + max(x - 1, 0)]) / 2;
}
