// Combines each chunk into one value. It follows tiles.cl and teams.cl.
//
//   Partial  Holds the total of one work-item's items of a tile, and may be narrower than Total.

// In pairs, so that a sum's error grows with the logarithm of the count.
static Total combine_items(const Element* items) {
  Partial partials[ITEMS];
  for (int item = 0; item < ITEMS; ++item) partials[item] = items[item];
  for (int count = ITEMS / 2; count >= 1; count /= 2) {
    for (int i = 0; i < count; ++i) partials[i] = COMBINE(partials[2 * i], partials[2 * i + 1]);
  }
  return partials[0];
}

static Total combine_chunk(const global In* in, Chunk chunk) {
  Total total = IDENTITY;
  Element items[ITEMS];
  int tile = 0;
  for (; tile <= chunk.count - TILE; tile += TILE) {
    load_whole_tile(items, in, chunk, tile);
    total = combine(total, combine_items(items));
  }
  if (tile >= chunk.count) return total;
  load_part_of_tile(items, in, chunk, tile, IDENTITY);
  return combine(total, combine_items(items));
}

kernel void reduce(global Out* out, const global In* in, Layout layout) {
  local Total scratch[GROUP];
  const Chunk chunk = my_chunk(layout);
  const Total total = reduce_team(scratch, chunk.exists ? combine_chunk(in, chunk) : IDENTITY);
  if (chunk.exists && my_member() == 0) STORE(out, chunk.slot, total);
}
