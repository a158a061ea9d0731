// The sequence with which Bluestein's method convolves a line of `length` points.

kernel void make_filter(global Complex* filter, ulong length) {
  const size_t n = get_global_id(0);
  const size_t distance = min(n, get_global_size(0) - n);
  const Index step = distance * distance % (2 * length);
  filter[n] = distance < length ? conjugate(computed_root(step, 2 * length)) : 0;
}
