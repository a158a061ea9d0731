// Slides weights over images. A work-item makes ROWS results that lie one above another, so that
// each pixel that it loads serves several of them.
//
//   In, Weight, Out   The operands' elements, with LOAD_IN, LOAD_WEIGHT and STORE.
//   Sum               float or double.
//   BAND, LAST_BAND   The weights' rows are taken BAND at a time, and then the LAST_BAND left over.
//   TAPS              The weights' width if the loop over it is unrolled, or else 0.
//   BORDER            One of the functions below, which say what an index outside stands for.

#define ROUND_AND_SATURATE(x) JOIN(JOIN(convert_, Out), _sat)(rint(x))

Index modulo(Index i, Index period) { return i % period + (i % period < 0 ? period : 0); }

Index nearest(Index i, Index size) { return clamp(i, (Index)0, size - 1); }

Index wrap(Index i, Index size) {
  if (i < 0 || i >= size) i = modulo(i, size);
  return i;
}

// `seam` is 1 if the edge's pixel is repeated.
Index fold(Index i, Index size, Index seam) {
  if (i < 0) i = -i - seam;
  if (i >= size) {
    Index period = max(2 * (size - 1 + seam), (Index)1);
    if (i >= period) i %= period;
    if (i >= size) i = period - seam - i;
  }
  return i;
}
Index reflect(Index i, Index size) { return fold(i, size, 1); }
Index mirror(Index i, Index size) { return fold(i, size, 0); }

typedef struct {
  const global In* image;
  const global Weight* weights;
  Index width;  // In pixels.
  Index height;
  Index taps;
  Index tap_rows;
  Index x;  // Of the first result's first tap, in elements.
  Index y;
  Sum outside;
} Window;

// Adds the weights' rows from `first`, of which there are `count`, at their column `tap`.
void add_column(Sum* sums, Window window, const Index* rows, const bool* row_is_outside,
                Index first, int count, Index tap, bool columns_are_inside) {
  Index column = window.x + tap * CHANNELS;
  bool is_outside = false;
  if (!columns_are_inside) {
    Index channel = modulo(column, CHANNELS);
    is_outside = column < 0 || column >= window.width * CHANNELS;
    column = BORDER((column - channel) / CHANNELS, window.width) * CHANNELS + channel;
  }
  Sum pixels[ROWS + BAND - 1];
  for (int r = 0; r < ROWS + count - 1; ++r) {
    pixels[r] = LOAD_IN(window.image + rows[r], column);
    if (IS_CONSTANT && (is_outside || row_is_outside[r])) pixels[r] = window.outside;
  }
  for (int i = 0; i < count; ++i) {
    Index at = (first + i) * window.taps + tap;
    Sum weight = LOAD_WEIGHT(window.weights, FLIPS ? window.taps * window.tap_rows - 1 - at : at);
    for (int r = 0; r < ROWS; ++r) sums[r] = pixels[r + i] * weight + sums[r];
  }
}

void add_band(Sum* sums, Window window, Index first, int count, bool rows_are_inside,
              bool columns_are_inside) {
  Index rows[ROWS + BAND - 1];
  bool row_is_outside[ROWS + BAND - 1];
  for (int r = 0; r < ROWS + count - 1; ++r) {
    Index y = window.y + first + r;
    row_is_outside[r] = !rows_are_inside && (y < 0 || y >= window.height);
    rows[r] = (rows_are_inside ? y : BORDER(y, window.height)) * window.width * CHANNELS;
  }
#if TAPS > 0
  if (rows_are_inside) {
    Index taps[TAPS];
    for (int i = 0; i < TAPS; ++i) taps[i] = i;
    for (int i = 0; i < TAPS; ++i) {
      add_column(sums, window, rows, row_is_outside, first, count, taps[i], columns_are_inside);
    }
    return;
  }
#endif
  for (Index tap = 0; tap < window.taps; ++tap) {
    add_column(sums, window, rows, row_is_outside, first, count, tap, columns_are_inside);
  }
}

// `to` is the first result, and `room` the number of rows from there to the image's end.
void filter(global Out* out, Index to, Index pitch, Index room, Window window, bool rows_are_inside,
            bool columns_are_inside) {
  Sum sums[ROWS];
  for (int r = 0; r < ROWS; ++r) sums[r] = 0;
  Index first = 0;
  for (; first + BAND <= window.tap_rows; first += BAND) {
    add_band(sums, window, first, BAND, rows_are_inside, columns_are_inside);
  }
  if (LAST_BAND > 0) add_band(sums, window, first, LAST_BAND, rows_are_inside, columns_are_inside);
  for (int r = 0; r < ROWS; ++r) {
    if (rows_are_inside || r < room) STORE(out, to + r * pitch, NARROW(sums[r]));
  }
}

// Results whose taps all lie between the image's sides are made if DOES_MIDDLE, and the others if
// DOES_SIDES. A launch for the sides alone leaves out the `skipped` elements of each row's middle.
kernel void convolve(global Out* out, const global In* image, const global Weight* weights,
                     Index out_width, Index out_height, Index width, Index height, Index taps,
                     Index tap_rows, Index left, Index top, Index skipped, Sum outside) {
  Index x = get_global_id(0);
  Index y = (Index)get_global_id(1) * ROWS;
  Index member = get_global_id(2);
  if (!DOES_MIDDLE && x >= left * CHANNELS) x += skipped;
  Window window = {.image = image + member * height * width * CHANNELS,
                   .weights = weights,
                   .width = width,
                   .height = height,
                   .taps = TAPS > 0 ? TAPS : taps,
                   .tap_rows = IS_ONE_BAND ? BAND : tap_rows,
                   .x = x - left * CHANNELS,
                   .y = y - top,
                   .outside = outside};
  Index pitch = out_width * CHANNELS;
  Index to = (member * out_height + y) * pitch + x;
  bool rows_are_inside = window.y >= 0 && window.y + ROWS + tap_rows - 1 <= height;
  bool columns_are_inside = window.x >= 0 && window.x < (width - taps + 1) * CHANNELS;

  if (!DOES_SIDES && !columns_are_inside) return;
  if (DOES_MIDDLE && rows_are_inside && (!DOES_SIDES || columns_are_inside)) {
    filter(out, to, pitch, ROWS, window, true, true);
  } else {
    filter(out, to, pitch, out_height - y, window, false, !DOES_SIDES);
  }
}
