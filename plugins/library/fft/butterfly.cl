// Short transforms in registers. Radices and positions are constants by the
// time a kernel is compiled, so the loops and tests here leave only straight arithmetic.

// A position within a work-group's data, as wide as the device's addresses of it.
typedef PLACE Place;
typedef PLACE __attribute__((ext_vector_type(2))) Places;

#define MAX_RADIX 31

// Roots of unity and the like, which the host has rounded correctly.
constant Real kTable[] __attribute__((aligned(64))) = {TABLE};

static Complex table_entry(Place index) {
  const Place entries = sizeof kTable / (2 * sizeof(Real));
  return SPLIT ? (Complex)(kTable[index], kTable[entries + index])
               : ((constant Complex*)kTable)[index];
}

static void transform_2(Complex* v) {
  const Complex difference = v[0] - v[1];
  v[0] += v[1];
  v[1] = difference;
}

static void transform_4(Complex* v) {
  const Complex even_sum = v[0] + v[2];
  const Complex even_difference = v[0] - v[2];
  const Complex odd_sum = v[1] + v[3];
  const Complex odd_difference = times_minus_i(v[1] - v[3]);
  v[0] = even_sum + odd_sum;
  v[1] = even_difference + odd_difference;
  v[2] = even_sum - odd_sum;
  v[3] = even_difference - odd_difference;
}

// Bins k and length - k share their products. Root n is table entry `roots + n * spacing`.
static void transform_odd(Complex* v, uint length, uint roots, uint spacing) {
  const uint pairs = length / 2;
  const Complex first = v[0];
  Complex sums[MAX_RADIX / 2 + 1];
  Complex differences[MAX_RADIX / 2 + 1];
  for (uint n = 1; n <= pairs; ++n) {
    sums[n] = v[n] + v[length - n];
    differences[n] = v[n] - v[length - n];
    v[0] += sums[n];
  }
  for (uint k = 1; k <= pairs; ++k) {
    Complex root = table_entry(roots + k * spacing);
    Complex cosines = sums[1] * root.x + first;
    Complex sines = differences[1] * root.y;
    for (uint n = 2; n <= pairs; ++n) {
      root = table_entry(roots + n * k % length * spacing);
      cosines += sums[n] * root.x;
      sines += differences[n] * root.y;
    }
    v[k] = cosines - times_minus_i(sines);
    v[length - k] = cosines + times_minus_i(sines);
  }
}

static uint first_factor(uint n) { return n % 4 == 0 ? 4 : n % 2 == 0 ? 2 : n % 3 == 0 ? 3 : n; }

static Complex rotated(Complex z, uint step, uint steps, uint roots) {
  if (step == 0) return z;
  return 4 * step == steps ? times_minus_i(z) : times(z, table_entry(roots + step));
}

static void transform_factor(Complex* v, uint factor, uint radix, uint roots) {
  if (factor == 2) {
    transform_2(v);
  } else if (factor == 4) {
    transform_4(v);
  } else if (factor > 1) {
    transform_odd(v, factor, roots, radix / factor);
  }
}

// Transforms `radix` points in place: a prime, or at most 16. Its roots start at entry `roots`.
static void butterfly(Complex* v, uint radix, uint roots) {
  const uint columns = first_factor(radix);
  const uint rows = radix / columns;
  if (rows == 1) {
    transform_factor(v, radix, radix, roots);
    return;
  }
  Complex grid[16];
  for (uint row = 0; row < rows; ++row) {
    Complex part[4];
    for (uint n = 0; n < columns; ++n) part[n] = v[row + n * rows];
    transform_factor(part, columns, radix, roots);
    for (uint k = 0; k < columns; ++k)
      grid[k * rows + row] = rotated(part[k], row * k, radix, roots);
  }
  for (uint column = 0; column < columns; ++column) {
    transform_factor(grid + column * rows, rows, radix, roots);
    for (uint k = 0; k < rows; ++k) v[column + k * columns] = grid[column * rows + k];
  }
}
