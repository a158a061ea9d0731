// The steps of the chain but for the Fourier transform. They are as plain as can be: x runs along a
// line, y counts the lines, and a work-item makes one element. Gantry fuses them into the FFT.

#define WINDOW 128
#define GROUP 256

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

// Subtracts from each sample the mean of those around it. The group shares sums of eight.
__attribute__((reqd_work_group_size(GROUP, 1, 1))) kernel void subtract_mean(
    global float* levelled, const global ushort* raw, int n) {
  local int eights[GROUP + WINDOW];
  int j = get_global_id(0), item = get_local_id(0), first = j - WINDOW / 2 + 1;
  size_t start = get_global_id(1) * n;
  for (int step = 0; item + step < GROUP + WINDOW; step += GROUP) {
    int sum = 0;
    for (int i = 0; i < 8; ++i) {
      int at = first + step + i;
      if (at >= 0 && at < n) sum += raw[start + at];
    }
    eights[item + step] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (j >= n) return;
  int sum = 0;
  for (int i = 0; i < WINDOW; i += 8) sum += eights[item + i];
  levelled[start + j] = raw[start + j] - (float)sum / (min(first + WINDOW, n) - max(first, 0));
}

#define SAMPLE(at) (REMOVE_MEAN ? levelled[at] : raw[at])

kernel void resample(global float* resampled, const global ushort* raw,
                     const global float* levelled, const global float* positions) {
  size_t j = get_global_id(0), start = get_global_id(1) * get_global_size(0);
  int whole = positions[j];
  float f = positions[j] - whole;
  size_t at = start + whole;
  float b = SAMPLE(at), c = SAMPLE(at + 1);
  if (CATMULL_ROM) {
    float a = SAMPLE(at - 1), d = SAMPLE(at + 2);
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
