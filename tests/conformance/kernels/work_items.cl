// What a work-item can learn of its launch.

size_t linear_id(void) {
  size_t index = 0;
  for (int axis = get_work_dim() - 1; axis >= 0; axis--) {
    index = index * get_global_size(axis) + get_global_id(axis) - get_global_offset(axis);
  }
  return index;
}

// Writes 29 numbers: the dimensions, then seven for each axis and for one past the last.
kernel void describe(global ulong* out) {
  out += 29 * linear_id();
  *out++ = get_work_dim();
  for (uint axis = 0; axis < 4; axis++) {
    *out++ = get_global_id(axis);
    *out++ = get_global_size(axis);
    *out++ = get_global_offset(axis);
    *out++ = get_local_id(axis);
    *out++ = get_local_size(axis);
    *out++ = get_group_id(axis);
    *out++ = get_num_groups(axis);
  }
}

// Cannot tell how work-items are grouped, so a backend may regroup them.
kernel void visit(global uint* out) {
  size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  size_t row = (z - get_global_offset(2)) * get_global_size(1) + y - get_global_offset(1);
  out[row * get_global_size(0) + x - get_global_offset(0)] += x + 1000 * y + 1000000 * z + 1;
}

kernel void visit_groups(global uint* out) {
  out[linear_id()] = get_group_id(1) + get_group_id(2) + get_num_groups(1) * get_num_groups(2);
}

// A vector of lanes may span several rows of a narrow group.
kernel void transpose_guarded(global int* out, global const int* in, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < width && y < height) out[x * height + y] = in[y * width + x] + in[y] - in[x];
}

__attribute__((reqd_work_group_size(4, 2, 1))) kernel void required_size(global uint* out) {
  out[linear_id()] = get_local_size(0) * 10 + get_local_size(1);
}

// Away from the edges the clamps do nothing, and a compiler may use that.
kernel void clamped_filter(global uint* out, global const uint* in, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  uint hash = 0;
  for (int dy = -1; dy <= 1; dy++) {
    for (int dx = -2; dx <= 2; dx++) {
      hash = hash * 31 + in[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
    }
  }
  out[y * width + x] = hash;
}
