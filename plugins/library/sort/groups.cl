// Radix sorts of a tile in local memory. It follows tiles.cl, teams.cl, keys.cl and digits.cl.
//
// What is sorted is a word for each key, with up to 16 of its bits above its place in the tile.
// Keys and values then move once. ITEMS is odd, so that work-items reach their runs in different
// banks.

#define PLACE(word) ((word) & 0xffff)
#define NO_KEY 0xffffU  // The bits of a word that stands for none, which therefore stays last.

// For each work-item, 16 counts of 16 bits in 8 words. A ninth makes their runs odd too.
#define COUNTERS 9

typedef struct {
  local uint* words;     // TILE of them.
  local uint* counters;  // COUNTERS * GROUP.
  local uint* scratch;   // TEAM_SCRATCH.
} Workspace;

#define DECLARE_WORKSPACE(name)          \
  local uint all_words[TILE];            \
  local uint counters[COUNTERS * GROUP]; \
  local uint scratch[TEAM_SCRATCH];      \
  const Workspace name = {all_words, counters, scratch}

// Takes this work-item's run of the tile's words.
static void take_run(uint* words, Workspace space) {
  for (int item = 0; item < ITEMS; ++item) words[item] = space.words[my_member() * ITEMS + item];
}

// Puts everyone's runs in `space.words`, in a stable order of the four bits at `shift`.
static void sort_by_nibble(Workspace space, const uint* words, int shift) {
  local uint* column = space.counters + my_member();
#pragma unroll
  for (int i = 0; i < COUNTERS; ++i) column[i * GROUP] = 0;
  uint ranks[ITEMS];
  for (int item = 0; item < ITEMS; ++item) {
    const uint nibble = words[item] >> shift;
    const uint side = (nibble & 8) * 2;
    // No one else adds to it, but as an atomic the next one need not wait for this one.
    ranks[item] = atomic_add(&column[(nibble & 7) * GROUP], 1U << side);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  local uint* run = space.counters + my_member() * COUNTERS;
  uint before[COUNTERS];
  uint total = 0;
  for (int i = 0; i < COUNTERS; ++i) {
    before[i] = total;
    total += run[i];
  }
  const Prefix prefix = scan_team(space.scratch, total);
  // Nibbles from 8 up come after all the others.
  const uint start = prefix.before + (prefix.total << 16);
  for (int i = 0; i < COUNTERS; ++i) run[i] = start + before[i];
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int item = 0; item < ITEMS; ++item) {
    const uint nibble = words[item] >> shift;
    const uint both = ranks[item] + column[(nibble & 7) * GROUP];
    space.words[PLACE(both >> (nibble & 8) * 2)] = words[item];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Moves `count` elements of `size` bytes from `in`, so that both the loads and the stores of
// neighbouring work-items are close together. `words` are this work-item's, by position_of.
static void move_tile(Workspace space, global void* out, const global void* in, int size, int count,
                      const uint* words, const Out* destinations) {
  const int parts = max(size / 4, 1);
  uint bits[4][ITEMS];
  for (int item = 0; item < ITEMS; ++item) {
    const int from = min(position_of(0, item), count - 1);
    for (int part = 0; part < parts; ++part) {
      bits[part][item] = size == 1   ? ((const global uchar*)in)[from]
                         : size == 2 ? ((const global ushort*)in)[from]
                                     : ((const global uint*)in)[from * parts + part];
    }
  }
  for (int part = 0; part < parts; ++part) {
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int item = 0; item < ITEMS; ++item) space.words[position_of(0, item)] = bits[part][item];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int item = 0; item < ITEMS; ++item) bits[part][item] = space.words[PLACE(words[item])];
  }
  for (int item = 0; item < ITEMS; ++item) {
    if (position_of(0, item) >= count) continue;
    const ulong to = destinations[item];
    if (size == 1) ((global uchar*)out)[to] = bits[0][item];
    if (size == 2) ((global ushort*)out)[to] = bits[0][item];
    for (int part = 0; part < size / 4; ++part) {
      ((global uint*)out)[to * parts + part] = bits[part][item];
    }
  }
}

// These move a sorted tile that was at `from` to `destinations` after `to`. They use `count` and
// `words` too. `position` is where the key of `words[item]` stood in its row.
#if KEEPS_KEYS
#define MOVE_KEYS(to, from) \
  move_tile(space, keys_out + (to), keys + (from), sizeof(Key), count, words, destinations)
#else
#define MOVE_KEYS(to, from)
#endif

#if VALUES == GIVEN_VALUES
#define MOVE_VALUES(to, from, position) \
  move_tile(space, values_out + (to), values + (from), sizeof(Value), count, words, destinations)
#else
#define MOVE_VALUES(to, from, position)                                                   \
  for (int item = 0; item < ITEMS; ++item) {                                              \
    if (position_of(0, item) < count) MOVE_VALUE((to) + destinations[item], 0, position); \
  }
#endif

// Sorts rows that fit a tile, `each` of them in a group: by key, and then by row.
kernel void sort_tiles(BUFFERS, ulong rows, uint length, uint each, ulong flip) {
  DECLARE_WORKSPACE(space);
  const ulong first = get_group_id(0) * each * length;
  const int count = min((ulong)each, rows - get_group_id(0) * each) * length;
  const int row_bits = 32 - clz(each - 1);

  uint words[ITEMS];
  for (int item = 0; item < ITEMS; ++item) words[item] = my_member() * ITEMS + item;
#pragma nounroll
  for (int done = 0; done < KEY_BITS + row_bits; done += min(KEY_BITS, 16)) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (done < KEY_BITS) {
#pragma unroll
      for (int item = 0; item < ITEMS; ++item) {
        const int place = position_of(0, item);
        const uint bits = order_of(keys[first + min(place, count - 1)], flip) >> done;
        space.words[place] = place < count ? bits : NO_KEY;
      }
    } else {
      for (uint place = my_member(); place < TILE; place += GROUP) {
        space.words[place] = place < count ? place / length : NO_KEY;
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int item = 0; item < ITEMS; ++item) {
      words[item] = space.words[PLACE(words[item])] << 16 | PLACE(words[item]);
    }
    const int end = 16 + (done < KEY_BITS ? min(KEY_BITS, 16) : row_bits);
#pragma nounroll
    for (int shift = 16; shift < end; shift += 4) {
      sort_by_nibble(space, words, shift);
      take_run(words, space);
    }
  }

  Out destinations[ITEMS];
  for (int item = 0; item < ITEMS; ++item) {
    words[item] = space.words[position_of(0, item)];
    destinations[item] = position_of(0, item);
  }
  MOVE_KEYS(first, first);
  MOVE_VALUES(first, first, PLACE(words[item]) % length);
}

// Sorts a chunk, which is one tile, by a digit, and moves each digit's run to its place in the row.
kernel void scatter_tiles(BUFFERS, const global Out* starts, Layout layout, ulong flip, int shift) {
  DECLARE_WORKSPACE(space);
  const Chunk chunk = my_chunk(layout);
  const ulong row = chunk.row * layout.length;
  const int count = chunk.count;

  // From a key's place in the sorted tile to that in the row, for each digit.
  local Out distances[DIGITS];
  for (int digit = my_member(); digit < DIGITS; digit += GROUP) {
    distances[digit] = starts[slot_of(layout, chunk, digit)];
  }
  uint words[ITEMS];
  for (int item = 0; item < ITEMS; ++item) {
    const int place = position_of(0, item);
    const uint digit = digit_of(keys[chunk.first + min(place, count - 1)], flip, shift);
    words[item] = (place < count ? digit : DIGITS - 1) << 16 | place;
  }
  for (int item = 0; item < ITEMS; ++item) space.words[position_of(0, item)] = words[item];
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma nounroll
  for (int nibble = 16; nibble < 24; nibble += 4) {
    take_run(words, space);
    sort_by_nibble(space, words, nibble);
  }

  for (int item = 0; item < ITEMS; ++item) {
    const int place = position_of(0, item);
    words[item] = space.words[place];
    const uint digit = words[item] >> 16;
    if (digit != space.words[max(place - 1, 0)] >> 16) distances[digit] -= place;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  Out destinations[ITEMS];
  for (int item = 0; item < ITEMS; ++item) {
    destinations[item] = distances[words[item] >> 16] + position_of(0, item);
  }
  MOVE_KEYS(row, chunk.first);
  MOVE_VALUES(row, chunk.first, chunk.first - row + PLACE(words[item]));
}
