// How work-groups walk along the middle axis of an [outer, length, inner] array. walk.hpp
// describes the arrangement and supplies the defines. `In` and `Out` are the arrays' types.

#define GROUP (LANES * TEAM * TEAMS)
#define ITEMS (WIDTH * VECTORS)
#define TILE (TEAM * ITEMS)

#define IS_half 1
#define IS_HALF(T) JOIN(IS_, T)

#if IS_HALF(In)
typedef float Element;
#define LOAD(in, i) vload_half(i, in)
#else
typedef In Element;
#define LOAD(in, i) (in)[i]
#endif

#if IS_HALF(Out)
#define STORE(out, i, value) vstore_half(value, i, out)
#else
#define STORE(out, i, value) (out)[i] = (Out)(value)
#endif

typedef struct {
  ulong outer;
  ulong length;
  ulong inner;
  ulong span;
  ulong chunks;
} Layout;

// What one team walks: a chunk of one line.
typedef struct {
  bool exists;  // The last groups may have teams to spare.
  int count;    // The same for the whole group.
  ulong row;
  ulong chunk;
  ulong first;  // Its first element's index.
  ulong step;   // From one of its elements to the next.
  ulong slot;   // Its index in an [outer, chunks, inner] array.
} Chunk;

// The local id has the digits (team, member, lane). Those that are constant, or the whole id, are
// spelt so that a compiler sees it.
static int id_digit(int unit, int base) {
  const uint above = (uint)get_local_id(0) / unit;
  return base == 1 ? 0 : unit * base == GROUP ? above : above % base;
}
static int my_lane(void) { return id_digit(1, LANES); }
static int my_member(void) { return id_digit(LANES, TEAM); }
static int my_team(void) { return id_digit(LANES * TEAM, TEAMS); }

static Chunk my_chunk(Layout layout) {
  const ulong inner = LANES == 1 ? 1 : layout.inner;
  const ulong column = LANES == 1 ? 0 : get_group_id(0) * LANES + my_lane();
  const ulong chunk = get_group_id(1);
  const ulong row = get_group_id(2) * TEAMS + my_team();
  const ulong start = chunk * layout.span;
  return (Chunk){.exists = column < inner && (TEAMS == 1 || row < layout.outer),
                 .count = min(layout.span, layout.length - start),
                 .row = row,
                 .chunk = chunk,
                 .first = (row * layout.length + start) * inner + column,
                 .step = inner,
                 .slot = (row * layout.chunks + chunk) * inner + column};
}

// Where this work-item's item lies, of the tile that starts at `tile`. Members take turns at
// vectors of WIDTH items, so that together they touch one stretch of memory.
static int position_of(int tile, int item) {
  return tile + (item / WIDTH * TEAM + my_member()) * WIDTH + item % WIDTH;
}

static ulong index_of(Chunk chunk, int tile, int item) {
  // The mask changes nothing, but lets the compiler move whole vectors.
  const ulong mine = (chunk.first + (ulong)position_of(tile, 0) * chunk.step) & -(ulong)ALIGNMENT;
  return mine + (ulong)(item / WIDTH * TEAM * WIDTH + item % WIDTH) * chunk.step;
}

static bool is_whole(Chunk chunk, int tile) { return chunk.exists && tile <= chunk.count - TILE; }

static bool is_inside(Chunk chunk, int tile, int item) {
  return chunk.exists && position_of(tile, item) < chunk.count;
}

// Runs `statement` for each `item` of this work-item that is inside the chunk.
#define FOR_EACH_INSIDE(chunk, tile, item, statement)                \
  for (int vector = 0; vector < ITEMS; vector += WIDTH) {            \
    if (!is_inside(chunk, tile, vector)) continue;                   \
    for (int item = vector; item < vector + WIDTH; ++item) {         \
      if (ENDS_ON_VECTOR || is_inside(chunk, tile, item)) statement; \
    }                                                                \
  }

static void load_whole_tile(Element* items, const global In* in, Chunk chunk, int tile) {
  for (int item = 0; item < ITEMS; ++item) items[item] = LOAD(in, index_of(chunk, tile, item));
}

// Items past the chunk's end become `filler`.
static void load_part_of_tile(Element* items, const global In* in, Chunk chunk, int tile,
                              Element filler) {
  for (int item = 0; item < ITEMS; ++item) items[item] = filler;
  FOR_EACH_INSIDE(chunk, tile, item, items[item] = LOAD(in, index_of(chunk, tile, item)))
}

// Runs `statement` for each `element` of a whole group's chunk, in any order. After the last whole
// tile, a few loads at a time keep the code short.
#define FEW (ITEMS < 4 ? ITEMS : 4)
#define FOR_EACH_ELEMENT(in, chunk, element, statement)                                          \
  {                                                                                              \
    Element items[ITEMS];                                                                        \
    int tile = 0;                                                                                \
    for (; tile <= chunk.count - TILE; tile += TILE) {                                           \
      load_whole_tile(items, in, chunk, tile);                                                   \
      for (int i = 0; i < ITEMS; ++i) {                                                          \
        const Element element = items[i];                                                        \
        statement;                                                                               \
      }                                                                                          \
    }                                                                                            \
    for (int at = tile + my_member(); at < chunk.count; at += FEW * GROUP) {                     \
      for (int i = 0; i < FEW; ++i) {                                                            \
        items[i] =                                                                               \
            i == 0 || at + i * GROUP < chunk.count ? LOAD(in, chunk.first + at + i * GROUP) : 0; \
      }                                                                                          \
      for (int i = 0; i < FEW; ++i) {                                                            \
        const Element element = items[i];                                                        \
        if (i == 0 || at + i * GROUP < chunk.count) statement;                                   \
      }                                                                                          \
    }                                                                                            \
  }
