kernel void grayscale(global uchar* gray, global const uchar* rgb, int width, int height) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= width || y >= height) return;
  int i = y * width + x;
  uchar r = rgb[3 * i], g = rgb[3 * i + 1], b = rgb[3 * i + 2];
  gray[i] = (uchar)(0.299f * r + 0.587f * g + 0.114f * b);
}
