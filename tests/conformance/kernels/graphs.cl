// Steps of graphs. The result of a chain of the first two depends on its order.

kernel void blend(global uint* to, const global uint* from, uint number, local uint* unused) {
  const size_t i = get_global_id(0);
  to[i] = to[i] * 31 + (from[i] ^ number);
}

kernel void mirror(global uint* to, const global uint* from, uint number, local uint* tile) {
  const size_t i = get_local_id(0);
  tile[i] = to[i] + from[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  to[i] = tile[get_local_size(0) - 1 - i] * 3 + number;
}

// Larger than Vulkan's push constants.
typedef struct {
  float values[40];
} Weights;

kernel void weigh(global float* sums, read_only image1d_t pixels, sampler_t sampler,
                  Weights weights) {
  const int i = get_global_id(0);
  sums[i] += read_imagef(pixels, sampler, i).x * weights.values[39];
}

kernel void say(const global int* number) { printf("%d;", *number); }
