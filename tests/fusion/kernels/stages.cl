// Kernels for graphs to be made of. All take the same arguments, and see each buffer as w x h
// floats. Values stay small, and their last bits matter, so that a fused multiply-add would show.
#define STAGE(name)                                                                               \
  kernel void name(global float* out, const global float* a, const global float* b, int w, int h, \
                   float k)

float wrap(float x) { return x - floor(x); }

// One work-item for each element, on one axis.

STAGE(scale) {
  int i = get_global_id(0);
  if (i < w * h) out[i] = a[i] * k;
}

STAGE(add) {
  size_t i = get_global_id(0);
  if (i >= w * h) return;
  out[i] = a[i] + b[i];
}

STAGE(fold) {
  uint i = get_global_id(0);
  if (i >= w * h) return;
  if (a[i] > b[i]) {
    out[i] = wrap(a[i] * 3.0f + k);
  } else {
    out[i] = b[i] - a[i] + (float)get_global_size(0) / 4096;
  }
}

STAGE(accumulate) {
  int i = get_global_id(0);
  if (i < w * h) out[i] = wrap(out[i] + a[i]);
}

STAGE(keep_large) {
  int i = get_global_id(0);
  if (i < w * h && a[i] > 0.5f) out[i] = a[i];
}

STAGE(by_row_and_column) {
  int i = get_global_id(0), x = i % w, y = i / w;
  if (i < w * h) out[y * w + x] = a[y * w + x] + b[y * w + x] / (1 + x + y);
}

STAGE(reverse_store) {
  int i = get_global_id(0);
  if (i < w * h) out[w * h - 1 - i] = a[i] * k;
}

STAGE(gather) {
  int i = get_global_id(0);
  if (i < w * h) out[i] = a[(uint)(wrap(b[i]) * 4096) % (w * h)];
}

// One work-item for several elements.

STAGE(quads) {
  int i = get_global_id(0);
  if (i < w * h / 4) vstore4(vload4(i, a).wzyx * k, i, out);
}

STAGE(pairs) {
  int i = get_global_id(0);
  if (i >= w * h / 2) return;
  float first = a[2 * i], second = a[2 * i + 1];
  out[2 * i] = first + second;
  out[2 * i + 1] = first - second;
}

STAGE(planes) {
  int i = get_global_id(0), n = w * h / 2;
  if (i >= n) return;
  float first = a[i], second = a[i + n];
  out[i] = first * second;
  out[i + n] = first - second;
}

STAGE(bytes) {
  int i = get_global_id(0);
  if (i < w * h * 4) ((global uchar*)out)[i] = ((const global uchar*)a)[i] ^ (i % 4 == 0);
}

STAGE(strided_loop) {
  for (int i = get_global_id(0); i < w * h; i += get_global_size(0)) out[i] = a[i] * b[i];
}

STAGE(running_sum) {
  int y = get_global_id(0);
  if (y >= h) return;
  float sum = 0;
  for (int x = 0; x < w; x++) out[y * w + x] = sum = wrap(sum + a[y * w + x]);
}

// One work-item for each element, on two axes.

STAGE(shade) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= w || y >= h) return;
  out[y * w + x] = a[y * w + x] * b[y * w + x] + x;
}

STAGE(transpose) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < w && y < h) out[x * h + y] = a[y * w + x];
}

STAGE(blur) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= w || y >= h) return;
  float sum = 0;
  for (int d = -1; d <= 1; d++) sum += a[clamp(y + d, 0, h - 1) * w + clamp(x + d, 0, w - 1)];
  out[y * w + x] = sum / 3;
}

STAGE(interior) {
  int x = get_global_id(0), y = get_global_id(1), i = y * w + x;
  if (x > 0 && y > 0 && x < w - 1 && y < h - 1) out[i] = a[i - 1] - a[i + w];
}

STAGE(left_half) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < w / 2 && y < h) out[y * (w / 2) + x] = a[y * w + x] + k;
}

// With groups of 4 x 4, or one group of 4 for each row.

STAGE(tile_flip) {
  local float tile[4][4];
  int lx = get_local_id(0), ly = get_local_id(1);
  int x = get_group_id(0) * 4 + lx, y = get_group_id(1) * 4 + ly;
  tile[ly][lx] = x < w && y < h ? a[y * w + x] : k;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (x < w && y < h) out[y * w + x] = tile[lx][ly];
}

STAGE(less_row_mean) {
  local float sums[4];
  int lane = get_local_id(0), row = get_group_id(0) * w;
  float sum = 0;
  for (int x = lane; x < w; x += 4) sum += a[row + x];
  sums[lane] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  float mean = (sums[0] + sums[1] + sums[2] + sums[3]) / w;
  for (int x = lane; x < w; x += 4) out[row + x] = b[row + x] - mean;
}

STAGE(row_total) {
  local float sums[4];
  int lane = get_local_id(0);
  float sum = 0;
  for (int x = lane; x < w; x += 4) sum += a[get_group_id(0) * w + x];
  sums[lane] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lane == 0) out[get_group_id(0)] = sums[0] + sums[1] + sums[2] + sums[3];
}
