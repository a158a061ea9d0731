// What the kernels of matmul start with.
//
//   In, LOAD      The factors' elements.
//   Sum           What products are added up in.
//   Out, STORE    The result's elements, or the partial sums of a product that is split along k.

Sum add_product(Sum sum, Sum x, Sum y) {
#if IS_COMPLEX
  return (Sum)(x.x * y.x + (sum.x - x.y * y.y), x.x * y.y + (x.y * y.x + sum.y));
#else
  return x * y + sum;
#endif
}

// Where a factor's elements are: `i` is a row of a, or a column of b, and `p` runs along k.
#define AT(is_along_k, i, p, length, k) ((is_along_k) ? (i) * (k) + (p) : (p) * (length) + (i))
