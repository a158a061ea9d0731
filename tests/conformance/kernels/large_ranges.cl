// Kernels that do little with each element. Over a large range, a GPU thread runs several.

#define SCALE(T)                                                    \
  kernel void scale_##T(global T* out, global const T* in, int n) { \
    int i = get_global_id(0);                                       \
    if (i < n) out[i] += in[i] * 3 + i;                             \
  }

SCALE(uchar)
SCALE(ushort)
SCALE(uint)
SCALE(ulong)

kernel void threshold_reversed(global uchar* out, global const uchar* in) {
  size_t i = get_global_id(0);
  if (in[get_global_size(0) - 1 - i] > 99) {
    out[i] = 255;
    return;
  }
  out[i] = in[i];
}

kernel void rotate_channels(global uchar* out, global const uchar* in, int width, int pitch) {
  uint x = get_global_id(0), y = get_global_id(1);
  if (x >= width) return;
  uint i = y * pitch + x;
  for (int c = 0; c < 3; c++) out[3 * i + c] = in[3 * i + (c + 1) % 3];
}

kernel void differences(global uchar* out, global const uchar* in, int width, int pitch) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= width) return;
  int i = y * pitch + x;
  if (x == 0 || x == width - 1 || y == 0) {
    out[i] = 0;
  } else {
    out[i] = in[i + 1] - in[i - 1] + 2 * in[i - pitch];
  }
}
