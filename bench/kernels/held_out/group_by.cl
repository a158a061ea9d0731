// Adds up, for each key, the amounts that reach a threshold.
kernel void group_by(global uint* totals, global const int* keys, global const uint* amounts,
                     uint threshold, int n) {
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
    if (amounts[i] >= threshold) atomic_add(&totals[keys[i]], amounts[i]);
  }
}
