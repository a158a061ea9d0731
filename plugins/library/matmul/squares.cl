// For a GPU. A group makes a square of TILE x TILE results, from slabs of the factors that are
// DEPTH long in k and pass through local memory. Each work-item keeps SPAN x SPAN sums.
//
// A slab is held as quads: four rows of a, or columns of b, that are a quarter of the tile apart.
// Neighbouring work-items then touch neighbouring global memory, whatever its alignment, while each
// access to local memory moves a whole quad.

#define SIDE (TILE / SPAN)
#define GROUP (SIDE * SIDE)
#define QUADS (TILE / 4)
#define QUADS_FETCHED (DEPTH * QUADS / GROUP)
// The extra quad spreads a column of the slab over the banks.
#define PITCH (TILE + 4)
#define SLAB (DEPTH * PITCH)

// Which quad of a slab a work-item fetches in its turn: its number, and its place along k.
int2 fetched_quad(bool is_along_k, int turn) {
  uint item = get_local_id(0);
  return is_along_k ? (int2)(item / DEPTH + turn * (GROUP / DEPTH), item % DEPTH)
                    : (int2)(item % QUADS, item / QUADS + turn * (GROUP / QUADS));
}

// `corner` is the slab's first element. `room` and `depth` say how much of the factor is left.
void fetch(Sum* values, const global In* corner, bool is_along_k, Index length, Index k, Index room,
           Index depth, bool is_whole) {
  for (int turn = 0; turn < QUADS_FETCHED; ++turn) {
    int2 quad = fetched_quad(is_along_k, turn);
    for (int j = 0; j < 4; ++j) {
      int i = quad.x + j * QUADS;
      Sum value = 0;
      if (is_whole || (i < room && quad.y < depth)) {
        value = LOAD(corner, AT(is_along_k, i, quad.y, length, k));
      }
      values[turn * 4 + j] = value;
    }
  }
}

void deposit(local Sum* slab, const Sum* values, bool is_along_k) {
  for (int turn = 0; turn < QUADS_FETCHED; ++turn) {
    int2 quad = fetched_quad(is_along_k, turn);
    for (int j = 0; j < 4; ++j) slab[quad.y * PITCH + quad.x * 4 + j] = values[turn * 4 + j];
  }
}

// The quad that holds the sum `s` of the work-item at `place` along a side, and its row or column.
int quad_of(int place, int s) { return place + s / 4 * SIDE; }
int line_of(int place, int s) { return quad_of(place, s) + s % 4 * QUADS; }

void multiply_slabs(Sum* sums, const local Sum* a_slab, const local Sum* b_slab, int x, int y) {
#pragma unroll
  for (int p = 0; p < DEPTH; ++p) {
    Sum left[SPAN];
    Sum right[SPAN];
    for (int s = 0; s < SPAN; ++s) left[s] = a_slab[p * PITCH + quad_of(y, s) * 4 + s % 4];
    for (int s = 0; s < SPAN; ++s) right[s] = b_slab[p * PITCH + quad_of(x, s) * 4 + s % 4];
    for (int r = 0; r < SPAN; ++r) {
      for (int c = 0; c < SPAN; ++c) {
        sums[r * SPAN + c] = add_product(sums[r * SPAN + c], left[r], right[c]);
      }
    }
  }
}

// Along z lie the batch, and then the pieces of k, each `piece` long.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void multiply_squares(
    global Out* out, const global In* a, const global In* b, Index m, Index n, Index k,
    Index a_stride, Index b_stride, Index batch, Index piece) {
  // Two of each: one is filled while the other is read.
  local Sum a_slabs[2 * SLAB] __attribute__((aligned(16)));
  local Sum b_slabs[2 * SLAB] __attribute__((aligned(16)));

  // 32 neighbours cover 8 x 4 places, and so read few different quads.
  uint item = get_local_id(0);
  int x = item % 8 + item / 32 % (SIDE / 8) * 8;
  int y = item / 8 % 4 + item / 32 / (SIDE / 8) * 4;
  Index column = (Index)get_group_id(0) * TILE;
  Index row = (Index)get_group_id(1) * TILE;
  Index layer = get_group_id(2);
  Index begin = layer / batch * piece;
  Index length = min(piece, k - begin);
  a += layer % batch * a_stride + AT(A_IS_ALONG_K, row, begin, m, k);
  b += layer % batch * b_stride + AT(B_IS_ALONG_K, column, begin, n, k);
  bool is_whole = row + TILE <= m && column + TILE <= n;

  Sum sums[SPAN * SPAN];
  for (int s = 0; s < SPAN * SPAN; ++s) sums[s] = 0;
  Sum a_next[QUADS_FETCHED * 4];
  Sum b_next[QUADS_FETCHED * 4];
  fetch(a_next, a, A_IS_ALONG_K, m, k, m - row, length, false);
  fetch(b_next, b, B_IS_ALONG_K, n, k, n - column, length, false);

  int side = 0;
  for (Index rest = length - DEPTH; rest > -DEPTH; rest -= DEPTH, side ^= 1) {
    deposit(a_slabs + side * SLAB, a_next, A_IS_ALONG_K);
    deposit(b_slabs + side * SLAB, b_next, B_IS_ALONG_K);
    barrier(CLK_LOCAL_MEM_FENCE);
    a += AT(A_IS_ALONG_K, 0, DEPTH, m, k);
    b += AT(B_IS_ALONG_K, 0, DEPTH, n, k);
    if (is_whole && rest >= DEPTH) {
      fetch(a_next, a, A_IS_ALONG_K, m, k, TILE, DEPTH, true);
      fetch(b_next, b, B_IS_ALONG_K, n, k, TILE, DEPTH, true);
    } else {
      fetch(a_next, a, A_IS_ALONG_K, m, k, m - row, rest, false);
      fetch(b_next, b, B_IS_ALONG_K, n, k, n - column, rest, false);
    }
    multiply_slabs(sums, a_slabs + side * SLAB, b_slabs + side * SLAB, x, y);
  }

  for (int r = 0; r < SPAN; ++r) {
    for (int c = 0; c < SPAN; ++c) {
      Index i = row + line_of(y, r);
      Index j = column + line_of(x, c);
      if (i < m && j < n) STORE(out, (layer * m + i) * n + j, sums[r * SPAN + c]);
    }
  }
}
