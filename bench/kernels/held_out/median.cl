// The median of each 3x3 window. The border is left as it is.
kernel void median(global ushort* out, global const ushort* in, int width, int height) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
  ushort window[9];
  int count = 0;
  for (int dy = -1; dy <= 1; dy++) {
    for (int dx = -1; dx <= 1; dx++) window[count++] = in[(y + dy) * width + x + dx];
  }
  for (int i = 0; i < 5; i++) {
    for (int j = i + 1; j < 9; j++) {
      if (window[j] < window[i]) {
        ushort swapped = window[i];
        window[i] = window[j];
        window[j] = swapped;
      }
    }
  }
  out[y * width + x] = window[4];
}
