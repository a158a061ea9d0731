// The parts of a radix sort's pass that need no groups of many. It follows tiles.cl and keys.cl.
// Counts are [row, digit, chunk], so that their exclusive scan says where each run of keys goes.

static ulong slot_of(Layout layout, Chunk chunk, int digit) {
  return (chunk.row * DIGITS + digit) * layout.chunks + chunk.chunk;
}

kernel void count_digits(global Out* counts, const global Key* keys, Layout layout, ulong flip,
                         int shift) {
  local uint counters[DIGITS];
  const Chunk chunk = my_chunk(layout);
  for (int digit = my_member(); digit < DIGITS; digit += GROUP) counters[digit] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_ELEMENT(keys, chunk, key, atomic_inc(&counters[digit_of(key, flip, shift)]))
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int digit = my_member(); digit < DIGITS; digit += GROUP) {
    counts[slot_of(layout, chunk, digit)] = counters[digit];
  }
}

// A core deals out a chunk by itself, key by key.
kernel void deal_keys(BUFFERS, const global Out* starts, Layout layout, ulong flip, int shift) {
  const Chunk chunk = my_chunk(layout);
  const ulong row = chunk.row * layout.length;
  ulong next[DIGITS];
  for (int digit = 0; digit < DIGITS; ++digit) {
    next[digit] = row + starts[slot_of(layout, chunk, digit)];
  }
  for (ulong from = chunk.first; from < chunk.first + chunk.count; ++from) {
    const ulong to = next[digit_of(keys[from], flip, shift)]++;
    MOVE_KEY(to, from);
    MOVE_VALUE(to, from, from - row);
  }
}
