// Where a transform's points come from and where its bins go.
//
// An array is [outer][length][INNER], and is transformed along the middle axis. Only forward
// complex transforms are ever computed; inverse and real ones differ in what happens here.
//
// A line too long for a work-group takes several launches, as the passes of a Stockham transform.
// Each cuts the line into PIECES transforms of LENGTH points, which lie PIECES apart, and joins
// runs of JOINED bins into runs of JOINED * LENGTH.

// SOURCE and TARGET are each one of these.
#define PLAIN 0
#define PAIRS 1     // Two real samples make one point, which halves the length.
#define CHIRPED 2   // The ends of Bluestein's method, in which a line has SIZE points and padding.
#define FILTERED 3  // Its middle: the product of two spectra, on its way back.

// Where that method takes several launches, its filter or the filter's spectrum is in a buffer.
#define HAS_FILTER (!CONVOLVES && (SOURCE >= CHIRPED || TARGET == CHIRPED))

#if REAL_INPUT
typedef Real Input;
#else
typedef Complex Input;
#endif
#if REAL_OUTPUT
typedef Real Output;
#else
typedef Complex Output;
#endif

// One transform of LENGTH points.
typedef struct {
  global Output* output;
  const global Input* input;
  const global Complex* filter;
  size_t outer;
  size_t inner;
  size_t run;  // The piece is number `run * JOINED + bin` of its line.
  size_t bin;
} Piece;

// Either, on both sides of a forward transform, makes it an inverse one. Exchanging the parts costs
// nothing, but only the conjugate keeps a real signal real.
static Complex inverting(Complex z) { return IS_ALL_COMPLEX ? z.yx : conjugate(z); }

static Complex read_point(Piece piece, size_t n) {
  const Input value = piece.input[(piece.outer * INPUT_LENGTH + n) * INNER + piece.inner];
#if REAL_INPUT
  return (Complex)(value, 0);
#else
  return IS_INVERSE_INPUT ? inverting(value) : value;
#endif
}

// Of a real signal's spectrum only half may be stored.
static Complex read_signal(Piece piece, size_t n) {
  if (!HALF_INPUT) return read_point(piece, n);
  const bool is_mirrored = n >= INPUT_LENGTH;
  const Complex z = read_point(piece, is_mirrored ? SIZE - n : n);
  const bool is_real = n == 0 || 2 * n == SIZE;
  return (Complex)(z.x, is_real ? 0 : is_mirrored ? -z.y : z.y);
}

static void write_bin(Piece piece, size_t k, Complex z) {
  if (DROPS_BINS && k >= OUTPUT_LENGTH) return;
  if (SCALE != 1) z *= (Real)SCALE;
  const size_t index = (piece.outer * OUTPUT_LENGTH + k) * INNER + piece.inner;
#if REAL_OUTPUT
  piece.output[index] = z.x;
#else
  piece.output[index] = IS_INVERSE_OUTPUT ? inverting(z) : z;
#endif
}

// exp(-2 pi i k / SIZE), for k below SIZE / 2.
static Complex pair_root(size_t k) {
  return PIECES == 1 ? table_entry(END_TABLE + (Place)k) : computed_root(k, SIZE);
}

// exp(-pi i n^2 / SIZE), for n below SIZE.
static Complex chirp(Piece piece, size_t n) {
  return CONVOLVES ? table_entry(END_TABLE + (Place)n) : conjugate(piece.filter[n]);
}

// Point k of the sequence whose transform has a real signal's even samples as its real parts, and
// the odd ones as its imaginary parts.
static Complex fold_spectrum(Piece piece, size_t k) {
  Complex low = read_point(piece, k);
  Complex high = conjugate(read_point(piece, SIZE / 2 - k));
  if (k == 0) low.y = high.y = 0;
  return low + high - times_minus_i(times(low - high, pair_root(k)));
}

// The converse: writes two bins of a real signal, from bins k and -k of its pairs' transform.
static void unfold_spectrum(Piece piece, size_t k, Complex bin, Complex mirrored) {
  const Complex even = bin + conjugate(mirrored);
  const Complex odd = times(times_minus_i(bin - conjugate(mirrored)), pair_root(k));
  write_bin(piece, k, (even + odd) * (Real)0.5f);
  if (OUTPUT_LENGTH == SIZE || k == 0) write_bin(piece, k + SIZE / 2, (even - odd) * (Real)0.5f);
}

static Complex source_point(Piece piece, size_t n) {
  if (SOURCE == PAIRS) {
    if (!REAL_INPUT) return fold_spectrum(piece, n);
    return (Complex)(read_point(piece, 2 * n).x, read_point(piece, 2 * n + 1).x);
  }
  if (SOURCE == CHIRPED) return n < SIZE ? times(read_signal(piece, n), chirp(piece, n)) : 0;
  if (SOURCE == FILTERED) return conjugate(times(read_point(piece, n), piece.filter[n]));
  return read_signal(piece, n);
}

// Point `near + far`. A work-item's points have few different values of either, and so share roots.
static Complex fetch(Piece piece, size_t near, size_t far) {
  const Complex z = source_point(piece, (near + far) * PIECES + piece.run * JOINED + piece.bin);
  if (JOINED == 1) return z;
  const Complex root = computed_root((Index)near * (Index)piece.bin, JOINED * LENGTH);
  if (far == 0) return times(z, root);
  return times(z, times(root, computed_root((Index)far * (Index)piece.bin, JOINED * LENGTH)));
}

static void deliver(Piece piece, size_t bin, Complex z) {
  const size_t k = (piece.run * LENGTH + bin) * JOINED + piece.bin;
  if (TARGET == PAIRS) {
    write_bin(piece, 2 * k, z.xx);
    write_bin(piece, 2 * k + 1, z.yy);
  } else if (TARGET == CHIRPED) {
    if (k < SIZE) write_bin(piece, k, times(conjugate(z), chirp(piece, k)));
  } else {
    write_bin(piece, k, z);
  }
}
