#define GROUP 256

// Running sums within each work-group.
kernel void scan(global int* out, global const int* in, int n) {
  local int sums[GROUP];
  int i = get_global_id(0);
  int l = get_local_id(0);
  sums[l] = i < n ? in[i] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int offset = 1; offset < GROUP; offset *= 2) {
    int before = l >= offset ? sums[l - offset] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[l] += before;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (i < n) out[i] = sums[l];
}
