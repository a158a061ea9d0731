// For a processor. LANES work-items along x fill a few vector registers, and each keeps the sums of
// ROWS rows: a step along k loads those registers from b once, and one number from each row of a.
//
// A group has STRIPS such strips along y. A barrier after each DEPTH steps has all of them use that
// part of b while it is in the cache.

// Copies a factor into panels of get_local_size(0) lines, each of which is [k, lines] and dense.
#ifdef PACK_DEPTH
kernel void pack(global Sum* panels, const global In* factor, Index length, Index k, Index stride) {
  Index width = get_local_size(0);
  Index i = get_global_id(0);
  Index begin = (Index)get_global_id(1) * PACK_DEPTH;
  Index matrix = get_global_id(2);
  Index panel = matrix * (Index)get_num_groups(0) + (Index)get_group_id(0);
  Index to = (panel * k + begin) * width + (Index)get_local_id(0);
  Index from = matrix * stride + AT(IS_ALONG_K, i, begin, length, k);
  if (i >= length) return;
  if (begin + PACK_DEPTH <= k) {
    Sum values[PACK_DEPTH];
    for (int p = 0; p < PACK_DEPTH; ++p) {
      values[p] = LOAD(factor, from + AT(IS_ALONG_K, 0, p, length, k));
    }
    for (int p = 0; p < PACK_DEPTH; ++p) panels[to + p * width] = values[p];
  } else {
    for (Index p = 0; p < k - begin; ++p) {
      panels[to + p * width] = LOAD(factor, from + AT(IS_ALONG_K, 0, p, length, k));
    }
  }
}
#else

#if A_IS_PACKED
typedef Sum Left;
#define LOAD_A LOAD_PLAIN
#else
typedef In Left;
#define LOAD_A LOAD
#endif
#if B_IS_PACKED
typedef Sum Right;
#define LOAD_B LOAD_PLAIN
#else
typedef In Right;
#define LOAD_B LOAD
#endif

#define HEIGHT (STRIPS * ROWS)

kernel __attribute__((reqd_work_group_size(LANES, STRIPS, 1))) void multiply_panels(
    global Out* out, const global Left* a, const global Right* b, Index m, Index n, Index k,
    Index a_stride, Index b_stride) {
  Index column = get_global_id(0);
  Index row = (Index)get_global_id(1) * ROWS;
  Index matrix = get_global_id(2);
  bool is_inside = column < n && row < m;

  // Rows past the end repeat the last.
  const global Left* rows[ROWS];
  for (int r = 0; r < ROWS; ++r) {
    Index i = min(row + r, m - 1);
    rows[r] = a + matrix * a_stride +
              (A_IS_PACKED ? i / HEIGHT * HEIGHT * k + i % HEIGHT : AT(A_IS_ALONG_K, i, 0, m, k));
  }
  Index a_step = A_IS_PACKED ? HEIGHT : AT(A_IS_ALONG_K, 0, 1, m, k);
  b += matrix * b_stride;
  if (B_IS_PACKED) b += (Index)get_group_id(0) * LANES * k;
  Index lane = B_IS_PACKED ? (Index)get_local_id(0) : column;
  Index b_step = B_IS_PACKED ? LANES : n;

  Sum sums[ROWS];
  for (int r = 0; r < ROWS; ++r) sums[r] = 0;
  for (Index begin = 0; begin < k; begin += DEPTH) {
    Index end = min(begin + DEPTH, k);
    if (is_inside) {
      for (Index p = begin; p < end; ++p) {
        Sum right = LOAD_B(b + (long)p * b_step, lane);
        for (int r = 0; r < ROWS; ++r) {
          sums[r] = add_product(sums[r], LOAD_A(rows[r], (long)p * a_step), right);
        }
      }
    }
    if (IS_DEEP) barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (!is_inside) return;
  for (int r = 0; r < ROWS; ++r) {
    if (row + r < m) STORE(out, (matrix * m + row + r) * n + column, sums[r]);
  }
}
#endif
