// A 5x5 filter that repeats the pixels at the edge.
kernel void convolution(global float* out, global const float* in, constant float* weights,
                        int width, int height) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= width || y >= height) return;
  float sum = 0;
  for (int dy = -2; dy <= 2; dy++) {
    for (int dx = -2; dx <= 2; dx++) {
      int sx = clamp((int)x + dx, 0, width - 1);
      int sy = clamp((int)y + dy, 0, height - 1);
      sum += in[sy * width + sx] * weights[(dy + 2) * 5 + dx + 2];
    }
  }
  out[y * width + x] = sum;
}
