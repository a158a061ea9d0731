// Scans each chunk, starting from what precedes it in its line. It follows tiles.cl and teams.cl.
//
//   START  How `earlier` gives that: one of the three below.

#define FROM_NOTHING 0   // A line is one chunk, and there is no such parameter.
#define FROM_TOTALS 1    // It holds each chunk's total.
#define FROM_PREFIXES 2  // It holds the exclusive scan of those.

// A gap after each 32 slots spreads a member's run of them over the banks.
#define PADDED(slot) ((slot) + (slot) / 32)

// Replaces the total of each of a member's vectors by that of the vectors before it in the tile,
// and gives the tile's.
static Total scan_vectors(local Total* scratch, local Total* exchange, Total* totals) {
#if VECTORS == 1
  const Prefix prefix = scan_team(scratch, totals[0]);
  totals[0] = prefix.before;
#else
  // The vectors go to a member that holds a run of them, and back.
  const uint held = my_team() * TEAM * VECTORS + my_member();
  const uint run = get_local_id(0) * VECTORS;
  for (uint v = 0; v < VECTORS; ++v) exchange[PADDED(held + v * TEAM)] = totals[v];
  barrier(CLK_LOCAL_MEM_FENCE);
  Total total = IDENTITY;
  for (uint v = 0; v < VECTORS; ++v) {
    totals[v] = total;
    total = combine(total, exchange[PADDED(run) + v]);
  }
  const Prefix prefix = scan_team(scratch, total);
  for (uint v = 0; v < VECTORS; ++v) exchange[PADDED(run) + v] = combine(prefix.before, totals[v]);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint v = 0; v < VECTORS; ++v) totals[v] = exchange[PADDED(held + v * TEAM)];
#endif
  return prefix.total;
}

static Total start_of(Chunk chunk, const global Total* earlier, local Total* scratch) {
#if START == FROM_PREFIXES
  return chunk.exists ? earlier[chunk.slot] : IDENTITY;
#else
  Total total = IDENTITY;
  for (ulong back = my_member() + 1; chunk.exists && back <= chunk.chunk; back += TEAM) {
    total = combine(total, earlier[chunk.slot - back * chunk.step]);
  }
  return scan_team(scratch, total).total;
#endif
}

kernel void scan(global Out* out, const global In* in,
#if START != FROM_NOTHING
                 const global Total* earlier,
#endif
                 Layout layout) {
  local Total scratch[TEAM_SCRATCH];
  local Total exchange[PADDED(GROUP * VECTORS)];
  const Chunk chunk = my_chunk(layout);
#if START == FROM_NOTHING
  const Total start = IDENTITY;
#else
  const Total start = start_of(chunk, earlier, scratch);
#endif

  // Kept apart from `start`, so that a float sum adds small numbers to small ones.
  Total so_far = IDENTITY;
  for (int tile = 0; tile < chunk.count; tile += TILE) {
    Element items[ITEMS];
    if (is_whole(chunk, tile)) {
      load_whole_tile(items, in, chunk, tile);
    } else {
      load_part_of_tile(items, in, chunk, tile, IDENTITY);
    }
    Total results[ITEMS];
    Total vectors[VECTORS];
    for (int item = 0; item < ITEMS; ++item) {
      Total* vector = &vectors[item / WIDTH];
      const Total before = item % WIDTH == 0 ? IDENTITY : *vector;
      *vector = item % WIDTH == 0 ? (Total)items[item] : combine(before, items[item]);
      results[item] = IS_EXCLUSIVE ? before : *vector;
    }
    const Total of_tile = scan_vectors(scratch, exchange, vectors);
    for (int v = 0; v < VECTORS; ++v) vectors[v] = combine(start, combine(so_far, vectors[v]));
    for (int i = 0; i < ITEMS; ++i) results[i] = combine(vectors[i / WIDTH], results[i]);
    if (is_whole(chunk, tile)) {
      for (int i = 0; i < ITEMS; ++i) STORE(out, index_of(chunk, tile, i), results[i]);
    } else {
      FOR_EACH_INSIDE(chunk, tile, i, STORE(out, index_of(chunk, tile, i), results[i]))
    }
    so_far = combine(so_far, of_tile);
  }
}
