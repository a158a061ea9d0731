// The steps of the chain but for the Fourier transform. They are as plain as can be: x runs along a
// line, y counts the lines, and a work-item makes one element. Gantry fuses them into the FFT.

#define HALF_WINDOW 64

static float cubic(float4 c, float t) { return c.s0 + t * (c.s1 + t * (c.s2 + t * c.s3)); }

// What is the same for every line: where to resample it, and the window with the phase.
kernel void tabulate(global float* positions, global float2* factors, float4 resampling,
                     float4 dispersion) {
  int j = get_global_id(0), n = get_global_size(0);
  float t = j / (n - 1.0f);
  positions[j] = clamp(cubic(resampling, t), 7.0f, n - 9.0f);
  float phase = cubic(dispersion, t);
  factors[j] = (0.5f - 0.5f * cospi(2 * t)) * (float2)(cos(phase), sin(phase));
}

// The running sums of each line, from which any window's mean follows. A group takes a line.
kernel void accumulate(global uint* sums, const global ushort* raw, int n) {
  size_t start = get_global_id(1) * n;
  int share = (n + get_local_size(0) - 1) / get_local_size(0);
  int first = get_local_id(0) * share, end = min(first + share, n);
  uint sum = 0;
  for (int j = first; j < end; ++j) sum += raw[start + j];
  sum = work_group_scan_exclusive_add(sum);
  for (int j = first; j < end; ++j) sums[start + j] = sum += raw[start + j];
}

// `sums` has the running sums of the line `raw`.
static float sample(const global ushort* raw, const global uint* sums, int j, int n) {
  if (!REMOVE_MEAN) return raw[j];
  int before = j - HALF_WINDOW, last = min(j + HALF_WINDOW, n - 1);
  uint sum = sums[last] - (before < 0 ? 0 : sums[before]);
  return raw[j] - (float)sum / (last - max(before, -1));
}

kernel void resample(global float* resampled, const global ushort* raw, const global uint* sums,
                     const global float* positions) {
  int j = get_global_id(0), n = get_global_size(0);
  size_t start = get_global_id(1) * n;
  raw += start;
  sums += start;

  int i = positions[j];
  float f = positions[j] - i;
  float b = sample(raw, sums, i, n), c = sample(raw, sums, i + 1, n);
  if (CATMULL_ROM) {
    float a = sample(raw, sums, i - 1, n), d = sample(raw, sums, i + 2, n);
    float4 spline = (float4)(2 * b, c - a, 2 * a - 5 * b + 4 * c - d, 3 * (b - c) + d - a);
    resampled[start + j] = 0.5f * cubic(spline, f);
  } else {
    resampled[start + j] = b + f * (c - b);
  }
}

kernel void apply_window(global float2* windowed, const global float* resampled,
                         const global float2* factors) {
  size_t j = get_global_id(0), at = get_global_id(1) * get_global_size(0) + j;
  windowed[at] = resampled[at] * factors[j];
}

// Keeps the first half of each line's bins.
kernel void to_decibels(global float* image, const global float2* bins, int n, float low,
                        float high) {
  size_t k = get_global_id(0), line = get_global_id(1), depth = get_global_size(0);
  float2 z = bins[line * n + k];
  float decibels = 10 * native_log10((z.x * z.x + z.y * z.y) * (1.0f / depth));
  image[line * depth + k] = (decibels - low) * (1 / (high - low));
}

// Each line becomes a column, with depth running down.
kernel void draw(global uchar* picture, const global float* image) {
  size_t line = get_global_id(0), k = get_global_id(1);
  float value = image[line * get_global_size(1) + k];
  picture[k * get_global_size(0) + line] = convert_uchar_sat_rte(255 * value);
}
