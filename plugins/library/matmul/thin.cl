// A matrix times FEW vectors, which reads the matrix once and in the order of its memory. With
// FEW at 0 there is no vector, and it adds up each of the matrix's lines.
//
// K_LANES work-items share the sums of LINES lines, and a group has LINE_LANES such teams. Along x
// lies whichever of the two is dense in the matrix.

#define VECTORS (FEW > 0 ? FEW : 1)
#define SUMS (LINES * VECTORS)
#define K_AXIS (IS_ALONG_K ? 0 : 1)
#define LINE_AXIS (1 - K_AXIS)
#define STEP (UNROLL * K_LANES)

// Lines past the end repeat the last.
void add_step(Sum* sums, const global In* matrix, const global In* vectors, Index line, Index p,
              Index length, Index k) {
  for (int l = 0; l < LINES; ++l) {
    Index i = l == 0 ? line : min(line + l, length - 1);
    Sum element = LOAD(matrix, AT(IS_ALONG_K, i, p, length, k));
    if (FEW == 0) sums[l] += element;
    for (int v = 0; v < FEW; ++v) {
      Sum factor = LOAD(vectors, AT(VECTORS_ARE_ALONG_K, v, p, FEW, k));
      sums[l * FEW + v] = add_product(sums[l * FEW + v], element, factor);
    }
  }
}

// Leaves each team's totals with its first work-item.
void add_across_team(Sum* sums, local Sum* shared) {
  int lane = get_local_id(K_AXIS);
  int item = get_local_id(1) * get_local_size(0) + get_local_id(0);
  for (int s = 0; s < SUMS; ++s) shared[s * K_LANES * LINE_LANES + item] = sums[s];
  for (int half_team = K_LANES / 2; half_team > 0; half_team /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < half_team) {
      for (int s = 0; s < SUMS; ++s) {
        local Sum* own = shared + s * K_LANES * LINE_LANES + item;
        own[0] += own[half_team * (IS_ALONG_K ? 1 : LINE_LANES)];
      }
    }
  }
  for (int s = 0; s < SUMS; ++s) sums[s] = shared[s * K_LANES * LINE_LANES + item];
}

// Each group along K_AXIS takes `piece` of k, and writes a whole batch of partial sums.
kernel void multiply_thin(global Out* out, const global In* matrix, const global In* vectors,
                          Index length, Index k, Index matrix_stride, Index vectors_stride,
                          Index piece) {
  local Sum shared[SUMS * K_LANES * LINE_LANES];
  Index line = (Index)get_global_id(LINE_AXIS) * LINES;
  Index lane = K_LANES > 1 ? get_local_id(K_AXIS) : 0;
  Index begin = (Index)get_group_id(K_AXIS) * piece;
  Index end = begin + min(piece, k - begin);
  Index member = get_global_id(2);
  matrix += member * matrix_stride;
  vectors += member * vectors_stride;

  Sum sums[SUMS];
  for (int s = 0; s < SUMS; ++s) sums[s] = 0;
  Index p = begin;
  for (; p + STEP <= end; p += STEP) {
    if (line < length) {
      Index places[UNROLL];
      for (int u = 0; u < UNROLL; ++u) places[u] = p + u * K_LANES + lane;
      for (int u = 0; u < UNROLL; ++u) add_step(sums, matrix, vectors, line, places[u], length, k);
    }
    // This has a processor go along the group's whole width before it goes on down.
    if (SWEEPS) barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (; p < end; p += K_LANES) {
    if (line < length && p + lane < end) add_step(sums, matrix, vectors, line, p + lane, length, k);
  }
  if (K_LANES > 1) add_across_team(sums, shared);
  if (lane != 0) return;

  out += ((Index)get_group_id(K_AXIS) * (Index)get_global_size(2) + member) * length * VECTORS;
  for (int l = 0; l < LINES; ++l) {
    for (int v = 0; v < VECTORS; ++v) {
      if (line + l < length) {
        STORE(out, AT(VECTORS_ARE_COLUMNS, line + l, v, length, VECTORS), sums[l * VECTORS + v]);
      }
    }
  }
}
