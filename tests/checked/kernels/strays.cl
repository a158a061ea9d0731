// Each kernel makes one access at `at`, which the host chooses, by work-item 5 alone.
#define IS_CHOSEN (get_global_id(0) == 5)

constant int kPrimes[4] = {2, 3, 5, 7};

kernel void store(global int* out, global int* other, long at) {
  if (IS_CHOSEN) out[at] = 1;
}

kernel void load(global int* out, const global int* in, long at) {
  if (IS_CHOSEN) out[0] = in[at] + 1;
}

kernel void wide_load(global int* out, const global int* in, long at) {
  if (IS_CHOSEN) out[0] = vload4(0, in + at).x;
}

kernel void atomic(global int* out, global int* other, long at) {
  if (IS_CHOSEN) atomic_inc(&other[at]);
}

kernel void either(global int* out, global int* other, long at) {
  global int* chosen = get_global_id(0) % 2 == 0 ? out : other;
  if (IS_CHOSEN) chosen[at] = 1;
}

kernel void search(global int* out, const global int* in, long at) {
  if (!IS_CHOSEN) return;
  int steps = 0;
  for (; *in != at; ++in) ++steps;
  out[0] = steps;
}

// The others wait for the chosen one to find `at`.
kernel void search_together(global int* out, const global int* in, long at) {
  local int is_found;
  int steps = 0;
  for (bool is_done = false; !is_done; ++steps) {
    if (IS_CHOSEN) is_found = in[steps] == at;
    barrier(CLK_LOCAL_MEM_FENCE);
    is_done = is_found;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (IS_CHOSEN) out[0] = steps;
}

// Here all of them load, and a zero never ends the loop.
kernel void search_in_step(global int* out, const global int* in, long at) {
  int steps = 0;
  for (; in[steps] != at; ++steps) barrier(CLK_LOCAL_MEM_FENCE);
  if (IS_CHOSEN) out[0] = steps;
}

kernel void count_digits(global int* out, const global int* in, long at) {
  if (!IS_CHOSEN) return;
  int digits = 0;
  for (uint power = in[at]; power < 1000; power *= 10) ++digits;
  out[0] = digits;
}

kernel void in_local(global int* out, global int* other, long at) {
  local int tile[8];
  tile[get_local_id(0)] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (IS_CHOSEN) out[0] = tile[at];
}

kernel void in_private(global int* out, global int* other, long at) {
  int own[8] = {0};
  if (IS_CHOSEN) own[at] = 1;
  if (IS_CHOSEN) out[0] = own[other[0]];
}

kernel void in_table(global int* out, global int* other, long at) {
  if (IS_CHOSEN) out[0] = kPrimes[at];
}

kernel void misaligned(global int* out, global int* other, long at) {
  if (IS_CHOSEN) *(global int*)((global char*)out + at) = 1;
}

kernel void overflowing(global int* out, global int* other, long at) {
  if (IS_CHOSEN) out[(int)at * 65536] = 1;
}

kernel void in_local_argument(global int* out, local int* scratch, long at) {
  scratch[IS_CHOSEN ? at : 0] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[0] = scratch[0];
}
