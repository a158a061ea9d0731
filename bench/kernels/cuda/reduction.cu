// The twin of ../reduction.cl, which takes local memory as an argument.
kernel void reduction(global float* sums, global const float* in, int n) {
  extern __shared__ float scratch[];
  int i = get_global_id(0);
  int l = get_local_id(0);
  scratch[l] = i < n ? in[i] : 0.0f;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int s = get_local_size(0) / 2; s > 0; s >>= 1) {
    if (l < s) scratch[l] += scratch[l + s];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (l == 0) sums[get_group_id(0)] = scratch[0];
}
