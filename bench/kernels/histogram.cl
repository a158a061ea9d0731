#define BINS 256

kernel void histogram(global uint* bins, global const uchar* data, int n) {
  local uint counts[BINS];
  int l = get_local_id(0);
  for (int b = l; b < BINS; b += get_local_size(0)) counts[b] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(&counts[data[i]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int b = l; b < BINS; b += get_local_size(0)) atomic_add(&bins[b], counts[b]);
}
