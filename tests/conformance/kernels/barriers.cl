// Local memory and barriers. Most kernels take groups of up to MAX_GROUP work-items on one axis.
#define MAX_GROUP 128

#define GROUP_KERNEL(name) kernel void name(global uint* out, global const uint* in)
#define IDS const int i = get_global_id(0), l = get_local_id(0), size = get_local_size(0)

GROUP_KERNEL(reverse) {
  local uint tile[MAX_GROUP];
  IDS;
  tile[l] = in[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = tile[size - 1 - l];
}

GROUP_KERNEL(reverse_through_global_memory) {
  IDS;
  out[i] = in[i];
  barrier(CLK_GLOBAL_MEM_FENCE);
  uint other = out[i - l + size - 1 - l];
  barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
  out[i] = other;
}

// A local scalar is read again after each barrier.
GROUP_KERNEL(broadcast) {
  local uint shared;
  IDS;
  if (l == size - 1) shared = in[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  uint last = shared;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (l == 0) shared = in[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = last - shared;
}

uint group_sum(local uint* scratch, uint value) {
  int l = get_local_id(0), size = get_local_size(0);
  scratch[l] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int s = MAX_GROUP / 2; s > 0; s >>= 1) {
    if (l < s && l + s < size) scratch[l] += scratch[l + s];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  uint sum = scratch[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  return sum;
}

GROUP_KERNEL(sums_in_helper) {
  local uint scratch[MAX_GROUP];
  IDS;
  out[i] = group_sum(scratch, in[i]) + 3 * group_sum(scratch, l);
}

GROUP_KERNEL(scan_with_swapped_pointers) {
  local uint first[MAX_GROUP], second[MAX_GROUP];
  IDS;
  local uint *from = first, *to = second;
  from[l] = in[i];
  for (int step = 1; step < size; step *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    to[l] = l >= step ? from[l] + from[l - step] : from[l];
    local uint* written = to;
    to = from;
    from = written;
  }
  out[i] = from[l];
}

// Sorts by swapping neighbours until a whole round changes nothing.
GROUP_KERNEL(sort_until_flag_is_clear) {
  local uint tile[MAX_GROUP];
  local int changed;
  IDS;
  tile[l] = in[i];
  do {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l == 0) changed = 0;
    for (int parity = 0; parity < 2; parity++) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (l % 2 != parity || l + 1 >= size || tile[l] <= tile[l + 1]) continue;
      uint larger = tile[l];
      tile[l] = tile[l + 1];
      tile[l + 1] = larger;
      changed = 1;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  } while (changed);
  out[i] = tile[l];
}

// Gives each work-item the value of the next one in its group.
uint from_next(local uint* tile, uint value) {
  tile[get_local_id(0)] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  value = tile[(get_local_id(0) + 1) % get_local_size(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  return value;
}

GROUP_KERNEL(values_live_across) {
  local uint tile[MAX_GROUP];
  IDS;
  uint x = in[i];
  char narrow = x;
  bool odd = x & 1;
  ulong wide = (ulong)x << 20;
  float4 vector = (float4)(x % 8, 1, 2, x % 5);
  global const uint* pointer = in + i - (odd ? l : 0);
  out[i] = x;
  uint loaded = out[i];  // Not to be loaded again later.
  out[i] = 0;
  uint next = from_next(tile, x);
  out[i] =
      next + narrow + odd + (uint)(wide >> 30) + (uint)(vector.x * vector.w) + *pointer + loaded;
}

GROUP_KERNEL(private_array_lives_across) {
  local uint tile[MAX_GROUP];
  IDS;
  uint seen[5] = {in[i]};
  uint* slot = &seen[in[i] % 5];
  for (int k = 1; k < 5; k++) seen[k] = from_next(tile, seen[k - 1]);
  out[i] = *slot;
}

GROUP_KERNEL(in_branches_that_differ_by_group) {
  local uint tile[MAX_GROUP];
  IDS;
  uint x = in[i];
  switch (get_group_id(0) % 3) {
    case 0: x = from_next(tile, x);
    case 1: x = from_next(tile, x) + 1; break;
    default:
      if (get_group_id(0) == 2) return;
  }
  out[i] = x;
}

GROUP_KERNEL(in_nested_loops_with_break_and_continue) {
  local uint tile[MAX_GROUP];
  IDS;
  uint x = in[i];
  for (int a = 0;; a++) {
    if (a == 1) continue;
    for (int b = 0; b < a; b++) x = from_next(tile, x);
    if (a == in[i - l] % 3 + 2) break;
    for (uint k = 0; k < in[i] % 3; k++) out[i] = k;
  }
  out[i] = x;
}

// OpenCL leaves the next five undefined. In Gantry a work-item that has returned, or that skips a
// barrier, counts as arrived and does none of the skipped work.

GROUP_KERNEL(after_early_return) {
  local uint tile[MAX_GROUP];
  IDS;
  tile[l] = in[i];
  if (in[i] % 3 == 0) return;
  tile[l] += 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = tile[size - 1 - l];
}

GROUP_KERNEL(under_guard) {
  local uint tile[MAX_GROUP];
  IDS;
  tile[l] = in[i];
  uint result = 5;
  if (in[i] % 3 != 0) {
    tile[l] += 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    result = tile[size - 1 - l];
  }
  out[i] = result;
}

uint opposite_unless_skipped(local uint* tile, uint value) {
  tile[get_local_id(0)] = value;
  if (value % 3 == 0) return 5;
  tile[get_local_id(0)] += 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  return tile[get_local_size(0) - 1 - get_local_id(0)];
}

GROUP_KERNEL(after_return_in_helper) {
  local uint tile[MAX_GROUP];
  out[get_global_id(0)] = opposite_unless_skipped(tile, in[get_global_id(0)]);
}

GROUP_KERNEL(in_loop_of_divergent_trip_count) {
  local uint tile[MAX_GROUP];
  IDS;
  tile[l] = in[i];
  uint trips = 0;
  for (; trips < in[i] % 5; trips++) {
    barrier(CLK_LOCAL_MEM_FENCE);
    uint next = tile[(l + 1) % size];
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[l] += next;
  }
  out[i] = tile[l] + trips;
}

GROUP_KERNEL(in_loop_left_by_return) {
  local uint tile[MAX_GROUP];
  IDS;
  tile[l] = in[i];
  for (uint trips = 0;; trips++) {
    out[i] = tile[l] + trips;
    if (trips == in[i] % 5) return;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint next = tile[(l + 1) % size];
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[l] += next;
  }
}

typedef struct {
  uchar tag;
  ulong wide;
} Cell;

// Arguments and arrays of different alignments must not overlap.
kernel void local_arguments(global uint* out, global const uint* in, local uchar* bytes,
                            local uint4* vectors, local Cell* cells) {
  local ushort shorts[MAX_GROUP];
  IDS;
  uint x = in[i];
  Cell cell = {1, (ulong)x << 8};
  bytes[l] = x;
  vectors[l] = (uint4)(x, 1, 2, ~x);
  cells[l] = cell;
  shorts[l] = x;
  barrier(CLK_LOCAL_MEM_FENCE);
  int other = size - 1 - l;
  cell = cells[other];
  out[i] = bytes[other] + shorts[other] + ((local uint*)vectors)[4 * other + 3] + cell.tag +
           (uint)(cell.wide >> 9);
}

// Reverses a group of any shape.
kernel void reverse_in_three_dimensions(global uint* out, global const uint* in, local uint* tile) {
  int l =
      (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
  int size = get_local_size(0) * get_local_size(1) * get_local_size(2);
  int group =
      (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
  tile[l] = in[group * size + l];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[group * size + l] = tile[size - 1 - l];
}

// Fills 16 KiB, which every device has.
GROUP_KERNEL(large_array_in_two_dimensions) {
  local uint tile[64][64];
  IDS;
  for (int k = l; k < 64 * 64; k += size) tile[k / 64][k % 64] = k + in[i - l];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = tile[in[i] % 64][l % 64];
}

// Between barriers, guards on the local id pick none, some or all of a group.
GROUP_KERNEL(guards_on_local_id) {
  local uint tile[MAX_GROUP];
  IDS;
  uint own = 0;
  tile[l] = in[i];
  for (int s = -3; s < 140; s += 20) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < s) tile[l] += 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if ((uint)l <= (uint)s) own += 0x100;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l >= s) {
      own += 0x10000;
    } else {
      tile[l] += 0x1000000;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[i] = tile[size - 1 - l] + own;
}

// Multiplies square matrices of any size, in square groups of up to 8 by 8.
kernel void tiled_product(global uint* out, global const uint* a, global const uint* b, int n) {
  local uint a_tile[8][8], b_tile[8][9];
  int tx = get_local_id(0), ty = get_local_id(1), side = get_local_size(0);
  int x = get_global_id(0), y = get_global_id(1);
  uint sum = 0;
  for (int start = 0; start < n; start += side) {
    a_tile[ty][tx] = y < n && start + tx < n ? a[y * n + start + tx] : 0;
    b_tile[tx][ty] = x < n && start + ty < n ? b[(start + ty) * n + x] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < side; k++) sum += a_tile[ty][k] * b_tile[tx][k];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (x < n && y < n) out[y * n + x] = sum;
}
