// 32-bit atomics in global and local memory.

// Applies each operation to a cell of its own.
#define APPLY_ALL(space, cells, x)                         \
  volatile space uint* bits = (volatile space uint*)cells; \
  atomic_add(&cells[0], x >> 12);                          \
  atomic_sub(&cells[1], x >> 12);                          \
  atomic_add(&cells[2], 3);                                \
  atomic_inc(&cells[3]);                                   \
  atomic_dec(&cells[4]);                                   \
  atomic_min(&cells[5], x);                                \
  atomic_max(&cells[6], x);                                \
  atomic_min(&bits[7], (uint)x);                           \
  atomic_max(&bits[8], (uint)x);                           \
  atomic_xor(&bits[9], (uint)x);                           \
  atomic_or(&bits[10], 1u << (x & 14));                    \
  atomic_and(&bits[11], ~(1u << (x & 14)))
#define CELLS 12

kernel void all_global(global int* cells, global const int* in) {
  int x = in[get_global_id(0)];
  if (x & 1) return;
  APPLY_ALL(global, cells, x);
}

// Each group has its own cells.
kernel void all_local(global int* out, global const int* in) {
  local int cells[CELLS];
  out += CELLS * get_group_id(0);
  for (int k = get_local_id(0); k < CELLS; k += get_local_size(0)) cells[k] = out[k];
  barrier(CLK_LOCAL_MEM_FENCE);
  int x = in[get_global_id(0)];
  if (x % 2 == 0) {
    APPLY_ALL(local, cells, x);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int k = get_local_id(0); k < CELLS; k += get_local_size(0)) out[k] = cells[k];
}

// Neighbours often pick the same counter, and each must get a ticket of its own.
kernel void tickets(global uint* tickets, global uint* counters, global const uint* in) {
  int i = get_global_id(0);
  tickets[i] = atomic_inc(&counters[in[i] % 5]);
}

// Each work-item reserves in[i] % 4 slots, first within its group, and writes its id to them.
kernel void reserve(global uint* slots, global uint* total, global const uint* in) {
  local uint count, start;
  uint i = get_global_id(0), wanted = in[i] % 4, first = 0;
  if (get_local_id(0) == 0) count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (wanted) first = atomic_add(&count, wanted);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) start = atomic_add(total, count);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint k = 0; k < wanted; k++) slots[start + first + k] = i;
}

kernel void histogram(global uint* bins, global const uint* in, local uint* counts, int bin_count) {
  int l = get_local_id(0), size = get_local_size(0);
  for (int b = l; b < bin_count; b += size) counts[b] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint x = in [get_global_id(0)]; x != 0; x >>= 8) atomic_inc(counts + x % bin_count);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int b = l; b < bin_count; b += size) atomic_add(bins + b, counts[b]);
}

kernel void exchange(global int* previous, global int* cell, global float* previous_real,
                     global float* real_cell) {
  int i = get_global_id(0);
  previous[i] = atomic_xchg(cell, i);
  previous_real[i] = atomic_xchg(real_cell, (float)i);
}

kernel void elect(global int* seen, global int* winner) {
  int i = get_global_id(0);
  seen[i] = atomic_cmpxchg(winner, -1, i);
}

kernel void add_floats(volatile global uint* sums, global const uint* in) {
  uint x = in[get_global_id(0)];
  uint seen = sums[x % 3], expected;
  do {
    expected = seen;
    seen = atomic_cmpxchg(&sums[x % 3], expected, as_uint(as_float(expected) + x % 16));
  } while (seen != expected);
}

// The bits of positive floats are in the same order as the floats.
kernel void combine_float_bits(global uint* cells, global const uint* in) {
  uint bits = as_uint((float)(in[get_global_id(0)] % 4096) + 0.5f);
  atomic_max(cells, bits);
  atomic_xor(cells + 1, bits);
}
