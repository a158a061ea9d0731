// The short chain by hand: one kernel before cuFFT and one after. Each moves 16 bytes an access
// where it can, and the tables are made beforehand.

__device__ float resampled(const unsigned short* __restrict__ line, float position) {
  const int i = position;
  const float left = line[i], right = line[i + 1];
  return left + (position - i) * (right - left);
}

// A block takes a line, and a thread two samples at a time.
extern "C" __global__ void prepare(float4* __restrict__ points,
                                   const unsigned short* __restrict__ raw,
                                   const float2* __restrict__ positions,
                                   const float4* __restrict__ factors, int length) {
  const unsigned short* line = raw + (size_t)blockIdx.x * length;
  points += (size_t)blockIdx.x * (length / 2);
#pragma unroll 4
  for (int j = threadIdx.x; j < length / 2; j += blockDim.x) {
    const float2 at = positions[j];
    const float4 by = factors[j];
    const float a = resampled(line, at.x), b = resampled(line, at.y);
    points[j] = make_float4(a * by.x, a * by.y, b * by.z, b * by.w);
  }
}

extern "C" __global__ void finish(float2* __restrict__ image, const float4* __restrict__ bins,
                                  int length, float gain, float bias) {
  bins += (size_t)blockIdx.x * (length / 2);
  image += (size_t)blockIdx.x * (length / 4);
#pragma unroll 4
  for (int k = threadIdx.x; k < length / 4; k += blockDim.x) {
    const float4 z = bins[k];
    image[k] = make_float2(gain * __log2f(z.x * z.x + z.y * z.y) + bias,
                           gain * __log2f(z.z * z.z + z.w * z.w) + bias);
  }
}
