// Permutes the axes of an array of T. Each kernel deals with one or two axes itself, and has one id
// for the OTHERS.
//
// Where it deals with two, `rows` is the length of the output's last axis and `columns` that of the
// input's. A row of the input is `in_pitch` long, and a column becomes one `out_pitch` long.

typedef struct {
  long size;
  long in_step;
  long out_step;
} Axis;

// The fastest first. There is always one, which may be of size 1.
typedef struct {
  Axis axes[OTHERS];
} Others;

typedef JOIN(Index, 2) Pair;

// Where the part that has this number starts in the output, x, and in the input, y.
Pair start_of(Others others, Index number) {
  Axis axes[OTHERS];
  for (int i = 0; i < OTHERS; ++i) axes[i] = others.axes[i];
  Pair start = 0;
  for (int i = 0; i < OTHERS; ++i) {
    Index place = i + 1 < OTHERS ? number % (Index)axes[i].size : number;
    number /= (Index)axes[i].size;
    start += place * (Pair)(axes[i].out_step, axes[i].in_step);
  }
  return start;
}

// Along x lies the output's last axis, whose elements are `step` apart in the input.
kernel void gather(global T* out, const global T* in, Others others, Index step) {
  Index i = get_global_id(0);
  Pair start = start_of(others, get_global_id(1));
  out[start.x + i] = in[start.y + i * (IS_DENSE ? 1 : step)];
}

#ifdef FEW
// Rows of FEW elements, with no gaps between them, become FEW planes, or the other way round.
kernel void deal(global T* out, const global T* in, Others others, Index plane_pitch) {
  Index i = get_global_id(0);
  Pair start = start_of(others, get_global_id(1));
  T values[FEW];
  for (int j = 0; j < FEW; ++j) {
    values[j] = in[start.y + (MAKES_PLANES ? i * FEW + j : j * plane_pitch + i)];
  }
  for (int j = 0; j < FEW; ++j) {
    out[start.x + (MAKES_PLANES ? j * plane_pitch + i : i * FEW + j)] = values[j];
  }
}
#endif

#ifdef TILE
// A Held is PACK neighbouring elements, and `i` counts such words.
#if PACK == 1
#define LOAD_WORD(pointer, i) (pointer)[i]
#define STORE_WORD(pointer, i, word) (pointer)[i] = (word)
#else
#define LOAD_WORD(pointer, i) as_uint(JOIN(vload, PACK)(i, pointer))
#define STORE_WORD(pointer, i, word) JOIN(vstore, PACK)(JOIN(as_, JOIN(T, PACK))(word), i, pointer)
#endif

// Column `c` of the square of elements whose rows are `words`.
Held column_of(const Held* words, int c) {
#if PACK == 1
  return words[0];
#else
  const int bits = 32 / PACK;
  Held column = 0;
  for (int r = 0; r < PACK; ++r) column |= (Held)(T)(words[r] >> c * bits) << r * bits;
  return column;
#endif
}

// For a GPU. TILE x TILE squares of PACK x PACK elements pass through local memory, so that both
// sides move whole rows.
kernel __attribute__((reqd_work_group_size(TILE_LANES, TILE_LINES, 1))) void turn_tiles(
    global T* out, const global T* in, Others others, Index rows, Index columns, Index in_pitch,
    Index out_pitch) {
  // The extra word spreads a column over the banks.
  local Held tile[PACK][TILE][TILE + 1];
  int x = get_local_id(0);
  int y = get_local_id(1);
  Index row = (Index)get_group_id(0) * TILE;
  Index column = (Index)get_group_id(1) * TILE;
  Pair start = start_of(others, get_global_id(2)) / PACK;
  Index from = start.y + (row + y) * in_pitch + column + x;
  Index to = start.x + (column + y) * out_pitch + row + x;
  int height = min(rows / PACK - row, (Index)TILE);
  int width = min(columns / PACK - column, (Index)TILE);

  // All loads are under way before the first is needed.
  Held words[TILE / TILE_LINES][TILE / TILE_LANES][PACK];
  for (int i = 0; i < TILE; i += TILE_LINES) {
    for (int j = 0; j < TILE; j += TILE_LANES) {
      for (int r = 0; r < PACK; ++r) {
        Held word = 0;
        if (y + i < height && x + j < width) {
          word = LOAD_WORD(in, from + i * in_pitch + r * (in_pitch / PACK) + j);
        }
        words[i / TILE_LINES][j / TILE_LANES][r] = word;
      }
    }
  }
  for (int i = 0; i < TILE; i += TILE_LINES) {
    for (int j = 0; j < TILE; j += TILE_LANES) {
      for (int c = 0; c < PACK; ++c) {
        tile[c][y + i][x + j] = column_of(words[i / TILE_LINES][j / TILE_LANES], c);
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int i = 0; i < TILE; i += TILE_LINES) {
#pragma unroll
    for (int j = 0; j < TILE; j += TILE_LANES) {
      if (y + i >= width || x + j >= height) continue;
#pragma unroll
      for (int c = 0; c < PACK; ++c) {
        STORE_WORD(out, to + i * out_pitch + c * (out_pitch / PACK) + j, tile[c][x + j][y + i]);
      }
    }
  }
}
#endif

#ifdef RUN
// For a processor. Each lane loads RUN elements of its own row at once, and the lanes together
// store pieces of RUN rows, so the turn is made by shuffles. Along y a group has several runs.
kernel void turn_runs(global T* out, const global T* in, Others others, Index rows, Index columns,
                      Index in_pitch, Index out_pitch) {
  // Groups follow each other along the input's rows, which the prefetcher can keep up with.
  Index row = (Index)get_group_id(1) * (Index)get_local_size(0) + (Index)get_local_id(0);
  Index column = ((Index)get_group_id(0) * (Index)get_local_size(1) + (Index)get_local_id(1)) * RUN;
  Pair start = start_of(others, get_global_id(2));
  if (row >= rows || column >= columns) return;
  // The last run overlaps the one before, rather than being cut short.
  Index first = min(column, columns - RUN);
  T values[RUN];
  for (int j = 0; j < RUN; ++j) values[j] = in[start.y + row * in_pitch + first + j];
  for (int j = 0; j < RUN; ++j) {
    if (first + j >= column) out[start.x + (first + j) * out_pitch + row] = values[j];
  }
}
#endif
