// Products that are too small to tile.

// One element of the result for each work-item.
kernel void multiply_plainly(global Out* out, const global In* a, const global In* b, Index m,
                             Index n, Index k, Index a_stride, Index b_stride) {
  Index at = get_global_id(0);
  Index column = at % n;
  Index row = at / n % m;
  Index matrix = at / n / m;
  Sum sum = 0;
  for (Index p = 0; p < k; ++p) {
    sum = add_product(sum, LOAD(a, matrix * a_stride + AT(A_IS_ALONG_K, row, p, m, k)),
                      LOAD(b, matrix * b_stride + AT(B_IS_ALONG_K, column, p, n, k)));
  }
  STORE(out, at, sum);
}

// A whole product of ROWS x K by K x N for each work-item, in its registers.
#ifdef ROWS
kernel void multiply_tiny(global Out* out, const global In* a, const global In* b) {
  Index item = get_global_id(0);
  Sum left[ROWS * K];
  Sum right[K * N];
  Sum sums[ROWS * N];
  for (int i = 0; i < ROWS * K; ++i) left[i] = LOAD(a, item * A_STRIDE + i);
  for (int i = 0; i < K * N; ++i) right[i] = LOAD(b, item * B_STRIDE + i);
  for (int row = 0; row < ROWS; ++row) {
    for (int column = 0; column < N; ++column) {
      Sum sum = 0;
      for (int p = 0; p < K; ++p) {
        sum = add_product(sum, left[AT(A_IS_ALONG_K, row, p, ROWS, K)],
                          right[AT(B_IS_ALONG_K, column, p, N, K)]);
      }
      sums[row * N + column] = sum;
    }
  }
  for (int i = 0; i < ROWS * N; ++i) STORE(out, item * (ROWS * N) + i, sums[i]);
}
#endif
