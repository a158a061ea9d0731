// The strength of edges. The border is black.
kernel void sobel(global uchar* out, global const uchar* in, int width, int height) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= width || y >= height) return;
  if (x == 0 || y == 0 || x == width - 1 || y == height - 1) {
    out[y * width + x] = 0;
    return;
  }
  global const uchar* above = in + (y - 1) * width;
  global const uchar* row = in + y * width;
  global const uchar* below = in + (y + 1) * width;
  int gx =
      above[x + 1] + 2 * row[x + 1] + below[x + 1] - above[x - 1] - 2 * row[x - 1] - below[x - 1];
  int gy = below[x - 1] + 2 * below[x] + below[x + 1] - above[x - 1] - 2 * above[x] - above[x + 1];
  out[y * width + x] = min((int)sqrt((float)(gx * gx + gy * gy)), 255);
}
