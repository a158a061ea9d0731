// Bilinear scaling of an RGBA image.
kernel void resize(global uchar4* out, global const uchar4* in, int width, int height, int in_width,
                   int in_height, float scale) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= width || y >= height) return;
  float sx = x * scale, sy = y * scale;
  int x0 = (int)sx, y0 = (int)sy;
  int x1 = min(x0 + 1, in_width - 1), y1 = min(y0 + 1, in_height - 1);
  float fx = sx - x0, fy = sy - y0;
  float4 top =
      mix(convert_float4(in[y0 * in_width + x0]), convert_float4(in[y0 * in_width + x1]), fx);
  float4 bottom =
      mix(convert_float4(in[y1 * in_width + x0]), convert_float4(in[y1 * in_width + x1]), fx);
  out[y * width + x] = convert_uchar4_sat(mix(top, bottom, fy) + 0.5f);
}
