// One step of a bitonic sort, with one work-item for each pair.
kernel void bitonic(global uint* keys, uint block, uint stride) {
  uint i = get_global_id(0);
  uint left = 2 * i - (i & (stride - 1));
  uint right = left + stride;
  uint a = keys[left], b = keys[right];
  bool ascending = (left & block) == 0;
  keys[left] = ascending ? min(a, b) : max(a, b);
  keys[right] = ascending ? max(a, b) : min(a, b);
}
