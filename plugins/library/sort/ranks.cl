// Sorts short rows: each key counts those that go before it. It follows keys.cl.

kernel void sort_by_rank(BUFFERS, int length, ulong flip) {
  const int position = get_global_id(0);
  const size_t row = get_global_id(1) * length;
  const Order mine = order_of(keys[row + position], flip);
  int rank = 0;
#pragma unroll 4
  for (int i = 0; i < length; ++i) {
    const Order other = order_of(keys[row + i], flip);
    rank += (other < mine) | ((other == mine) & (i < position));
  }
  MOVE_KEY(row + rank, row + position);
  MOVE_VALUE(row + rank, row + position, position);
}
