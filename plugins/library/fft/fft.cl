// Transforms of LENGTH points, each by one work-group or a part of one.
//
// The first pass reads its points, and leaves each butterfly's bins as one row of a tile in local
// memory. Later passes combine rows in place, with a work-item for each lane of a row, and the last
// one delivers its bins. So a pass needs only one barrier, every access runs along a row, and the
// reversal of digits affects only the numbers of rows.

typedef struct {
  uint radix;
  uint span;      // The product of the radices before it.
  uint roots;     // Where its butterfly's roots start in the table.
  uint twiddles;  // The same for its twiddle factors.
  // Whether each of those is the product of one for the lane and one for the row.
  uint is_factored;
} Pass;

#define MAX_PASSES 6
constant Pass kPasses[MAX_PASSES] = {PASSES};

#define LAST_PASS (PASS_COUNT - 1)
#define TILE_ROWS (LENGTH / WIDTH)
#define TILE_POINTS (TILE_ROWS * PITCH)
// One row more may be read than is used.
#define GROUP_POINTS ((TILE_POINTS + PITCH) * TRANSFORMS)

// A work-item's part in a transform.
typedef struct {
  Piece piece;
  bool is_present;  // The last group may have places to spare.
  local Real* tiles;
  Place transform;
  Place lane;
  Place row;
} Worker;

static Place place_of(Worker worker, Place row, Place lane) {
  const Place point = row * PITCH + lane;
  return SIDE_BY_SIDE ? point * TRANSFORMS + worker.transform
                      : worker.transform * TILE_POINTS + point;
}

static Complex get(Worker worker, Place row, Place lane) {
  const Place place = place_of(worker, row, lane);
  return SPLIT ? (Complex)(worker.tiles[place], worker.tiles[GROUP_POINTS + place])
               : ((local Complex*)worker.tiles)[place];
}

static void put(Worker worker, Place row, Place lane, Complex z) {
  const Place place = place_of(worker, row, lane);
  if (SPLIT) {
    worker.tiles[place] = z.x;
    worker.tiles[GROUP_POINTS + place] = z.y;
  } else {
    ((local Complex*)worker.tiles)[place] = z;
  }
}

// Moves the digit of pass `digit` from the low end of `number.x` to that of `number.y`.
static Places move_digit(Places number, uint digit, uint passes) {
  if (digit >= passes) return number;
  const Place radix = kPasses[digit].radix;
  if (digit == passes - 1) return (Places)(0, number.y * radix + number.x);
  return (Places)(number.x / radix, number.y * radix + number.x % radix);
}

// After so many passes, which block of rows holds bins `row * WIDTH` and on.
static Place block_of(Place row, uint passes) {
  Places number = (Places)(row, 0);
  number = move_digit(number, 1, passes);
  number = move_digit(number, 2, passes);
  number = move_digit(number, 3, passes);
  number = move_digit(number, 4, passes);
  return move_digit(number, 5, passes).y;
}

static void twiddle(Complex* v, Pass pass, Place row, Place lane) {
  for (uint n = 1; n < pass.radix; ++n) {
    if (pass.is_factored) {
      const Place first = pass.twiddles + (n - 1) * (WIDTH + pass.span / WIDTH);
      v[n] = times(v[n], times(table_entry(first + lane), table_entry(first + WIDTH + row)));
    } else {
      v[n] = times(v[n], table_entry(pass.twiddles + (n - 1) * pass.span + row * WIDTH + lane));
    }
  }
}

// Whether `index` is one of `count` tasks that are handed out `step` at a time.
static bool is_task(Place index, Place count, Place step) {
  return count % step == 0 || index < count;
}

// Going back, it is the last pass of the transposed transform.
static void outer_pass(Worker worker, bool goes_back) {
  for (Place first = 0; first < TILE_ROWS; first += LANES * ROWS) {
    const Place row = first + worker.row * LANES + worker.lane;
    if (!worker.is_present || !is_task(row, TILE_ROWS, LANES * ROWS)) continue;
    Complex v[WIDTH];
    for (uint n = 0; n < WIDTH; ++n) {
      v[n] = goes_back
                 ? get(worker, row, n)
                 : fetch(worker.piece, (size_t)row + n % 4 * TILE_ROWS, (n - n % 4) * TILE_ROWS);
    }
    butterfly(v, WIDTH, kPasses[0].roots);
    for (uint k = 0; k < WIDTH; ++k) {
      if (goes_back || PASS_COUNT == 1) {
        deliver(worker.piece, (size_t)row + k * TILE_ROWS, v[k]);
      } else {
        put(worker, row, k, v[k]);
      }
    }
  }
}

typedef enum {
  kForward,
  kDelivering,
  kTurning,  // Goes forward, multiplies by the filter's spectrum, and starts back.
  kBack,
} Role;

static void inner_pass(Worker worker, uint number, Role role) {
  const Pass pass = kPasses[number];
  const Place butterflies = TILE_ROWS / pass.radix;
  const Place spacing = LENGTH / (pass.span * pass.radix);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (Place first = 0; first < butterflies; first += ROWS) {
    const Place task = first + worker.row;
    if (!worker.is_present || !is_task(task, butterflies, ROWS) ||
        !is_task(worker.lane, WIDTH, LANES)) {
      continue;
    }
    const Place bin_row = number == 1 ? 0 : task / spacing;
    const Place top = block_of(bin_row, number) * pass.radix * spacing + (task - bin_row * spacing);
    const Place bin = bin_row * WIDTH + worker.lane;

    Complex v[MAX_RADIX];
    for (uint n = 0; n < pass.radix; ++n) v[n] = get(worker, top + n * spacing, worker.lane);
    if (role != kBack) {
      twiddle(v, pass, bin_row, worker.lane);
      butterfly(v, pass.radix, pass.roots);
    }
    if (role == kTurning) {
      for (uint k = 0; k < pass.radix; ++k) {
        v[k] = conjugate(times(v[k], table_entry(END_TABLE + SIZE + bin + k * pass.span)));
      }
    }
    if (role == kTurning || role == kBack) {
      butterfly(v, pass.radix, pass.roots);
      twiddle(v, pass, bin_row, worker.lane);
    }
    if (role == kDelivering) {
      for (uint k = 0; k < pass.radix; ++k)
        deliver(worker.piece, (size_t)bin + k * pass.span, v[k]);
    } else {
      for (uint k = 0; k < pass.radix; ++k) put(worker, top + k * spacing, worker.lane, v[k]);
    }
  }
}

static void middle_pass(Worker worker, uint step, Role role) {
  if (step < LAST_PASS) inner_pass(worker, role == kBack ? LAST_PASS - step : step, role);
}

static void middle_passes(Worker worker, Role role) {
  middle_pass(worker, 1, role);
  middle_pass(worker, 2, role);
  middle_pass(worker, 3, role);
  middle_pass(worker, 4, role);
}

// Where lanes are transforms and each one's bins go together, a lane delivers a whole row at once.
static void deliver_rows(Worker worker) {
  barrier(CLK_LOCAL_MEM_FENCE);
  for (Place first = 0; first < TILE_ROWS; first += LANES * ROWS) {
    const Place bin_row = first + worker.row * LANES + worker.lane;
    if (!worker.is_present || !is_task(bin_row, TILE_ROWS, LANES * ROWS)) continue;
    Complex v[WIDTH];
    for (uint k = 0; k < WIDTH; ++k) v[k] = get(worker, block_of(bin_row, PASS_COUNT), k);
    for (uint k = 0; k < WIDTH; ++k) deliver(worker.piece, bin_row * WIDTH + k, v[k]);
  }
}

// Negating a bin's number complements each of its digits, unless the lowest is zero.
static void unfold_tile(Worker worker) {
  barrier(CLK_LOCAL_MEM_FENCE);
  for (Place first = 0; first < TILE_ROWS; first += ROWS) {
    const Place bin_row = first + worker.row;
    if (!worker.is_present || !is_task(bin_row, TILE_ROWS, ROWS) ||
        !is_task(worker.lane, WIDTH, LANES)) {
      continue;
    }
    const Place row = block_of(bin_row, PASS_COUNT);
    const Complex usual = get(worker, TILE_ROWS - 1 - row, WIDTH - worker.lane);
    const Complex leading =
        get(worker, block_of(bin_row == 0 ? 0 : TILE_ROWS - bin_row, PASS_COUNT), 0);
    unfold_spectrum(worker.piece, bin_row * WIDTH + worker.lane, get(worker, row, worker.lane),
                    worker.lane == 0 ? leading : usual);
  }
}

// (first + transform) % high / low, in a form that shows when a whole group agrees on it.
static size_t digit_of(size_t first, Place transform, size_t low, size_t high) {
  if (low == high) return 0;
  if (low % TRANSFORMS == 0) return first % high / low;
  if (low == 1 && high % TRANSFORMS == 0) return first % high + transform;
  return (first + transform) % high / low;
}

// Does `count` transforms, in arrays of which it may leave out `skipped` on the outer axis.
// Neighbouring work-items take neighbouring transforms if SIDE_BY_SIDE, and else neighbouring
// lanes.
#if SIDE_BY_SIDE
__attribute__((reqd_work_group_size(TRANSFORMS, LANES, ROWS)))
#else
__attribute__((reqd_work_group_size(LANES, ROWS, TRANSFORMS)))
#endif
kernel void
fft(global Output* output, const global Input* input,
#if HAS_FILTER
    const global Complex* filter,
#endif
    ulong count, ulong skipped) {
  local Complex tiles[GROUP_POINTS] __attribute__((aligned(64)));
  const Place transform = TRANSFORMS == 1 ? 0 : get_local_id(SIDE_BY_SIDE ? 0 : 2);
  const size_t first = get_group_id(0) * TRANSFORMS;
  const size_t per_line = (size_t)INNER * PIECES;
  Worker worker = {
      .piece = {.output = output + (OUTPUT_SKIPS ? skipped * OUTPUT_LENGTH * INNER : 0),
                .input = input + (INPUT_SKIPS ? skipped * INPUT_LENGTH * INNER : 0),
                .outer = (per_line % TRANSFORMS == 0 ? first : first + transform) / per_line,
                .inner = digit_of(first, transform, 1, INNER),
                .run = digit_of(first, transform, (size_t)INNER * JOINED, per_line),
                .bin = digit_of(first, transform, INNER, (size_t)INNER * JOINED)},
      .is_present = FILLS_GROUPS || first + transform < count,
      .tiles = (local Real*)tiles,
      .transform = transform,
      .lane = LANES == 1 ? 0 : get_local_id(SIDE_BY_SIDE ? 1 : 0),
      .row = ROWS == 1 ? 0 : get_local_id(SIDE_BY_SIDE ? 2 : 1)};
#if HAS_FILTER
  worker.piece.filter = filter;
#endif

  outer_pass(worker, false);
#if PASS_COUNT > 1
  middle_passes(worker, kForward);
#if CONVOLVES
  inner_pass(worker, LAST_PASS, kTurning);
  middle_passes(worker, kBack);
  barrier(CLK_LOCAL_MEM_FENCE);
  outer_pass(worker, true);
#elif SOURCE == PAIRS && REAL_INPUT
  inner_pass(worker, LAST_PASS, kForward);
  unfold_tile(worker);
#elif SPLIT && PIECES > 1 && JOINED * INNER == 1
  inner_pass(worker, LAST_PASS, kForward);
  deliver_rows(worker);
#else
  inner_pass(worker, LAST_PASS, kDelivering);
#endif
#endif
}
