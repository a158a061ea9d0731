// The circular functions and their inverses.

// 64 bits of the number whose words are `high` and `low`, from `shift` bits below its top.
#define BITS_FROM(high, low, shift) ((high) << (shift) | (low) >> 1 >> (63 - (shift)))

// Reduces a large angle in fixed point. The bits of 2 / pi that would only give whole turns are
// skipped, and the next 192 are enough for the angle that comes closest to a quarter turn.
static WithInt NAME(reduce_large)(Real x) {
  const ulong implicit_one = 1UL << FRACTION_BITS;
  const ulong digits = (as_unsigned(x) & (implicit_one - 1)) | implicit_one;
  const int first_bit = (int)(as_unsigned(x) >> FRACTION_BITS) - BIAS - FRACTION_BITS - 2 + 64;
  constant const ulong* words = kTwoOverPi + (first_bit >> 6);
  const ulong3 window = BITS_FROM(vload3(0, words), vload3(0, words + 1), first_bit & 63);

  const ulong carried = mul_hi(digits, window.z);
  const ulong low = digits * window.y + carried;
  const ulong turns = digits * window.x + mul_hi(digits, window.y) + (low < carried);

  const ulong sign = (long)(turns << 2) >> 63;
  const ulong upper = BITS_FROM(turns, low, 2) ^ sign;
  const int zeros = clz(upper);
  const ulong radians = mul_hi(BITS_FROM(upper, (low << 2) ^ sign, zeros), QUARTER_PI_BITS);
  const Real size = (Real)radians * POWER_OF_TWO(-63 - zeros);
  return (WithInt){sign != 0 ? -size : size, (int)((turns >> 62) - sign)};
}

// Splits x >= 0 into a number of quarter turns, and a rest of about pi / 4 at most.
static WithInt NAME(reduce_radians)(Real x) {
  const Real n = rint(x * BY_TYPE(M_2_PI_F, M_2_PI));
  const Real rest = fma(n, -PART(HALF_PI, 1), fma(n, -PART(HALF_PI, 0), x));
  WithInt angle = {fma(n, -PART(HALF_PI, 2), rest), NAME(to_int)(n)};
  if (x > BY_TYPE(0x1p16f, 0x1p30) && x < INF) angle = NAME(reduce_large)(x);
  return angle;
}

// The same for pi * x.
static WithInt NAME(reduce_half_turns)(Real x) {
  const Real within_turn = x - 2 * trunc(x * K(0.5));
  const Real n = rint(2 * within_turn);
  return (WithInt){(within_turn - n * K(0.5)) * PI, NAME(to_int)(n)};
}

static Real NAME(negate_if)(Real x, bool negates) { return negates ? -x : x; }

// Gives (sine, cosine).
static Real2 NAME(on_circle)(WithInt angle) {
  const Real r = angle.real;
  const Real sine = ODD_SERIES(sin, r);
  const Real cosine = mad(r * r, NAME(cos_polynomial)(r * r), 1);
  const uint quarters = angle.integer;
  const Real2 swapped = (quarters & 1) != 0 ? (Real2)(cosine, sine) : (Real2)(sine, cosine);
  return (Real2)(NAME(negate_if)(swapped.x, quarters & 2),
                 NAME(negate_if)(swapped.y, (quarters + 1) & 2));
}

Real2 NAME(sincos)(Real x) {
  const Real2 point = NAME(on_circle)(NAME(reduce_radians)(fabs(x)));
  return (Real2)(NAME(negate_if)(point.x, signbit(x)), point.y);
}

// Every zero is positive, but for the sine's of a negative x.
static Real2 NAME(sincospi)(Real x) {
  Real2 point = NAME(on_circle)(NAME(reduce_half_turns)(fabs(x)));
  point = point == 0 ? (Real2)0 : point;
  return (Real2)(NAME(negate_if)(point.x, signbit(x)), point.y);
}

static Real NAME(slope)(Real2 point) { return point.x / point.y; }

Real NAME(sin)(Real x) { return NAME(sincos)(x).x; }
Real NAME(cos)(Real x) { return NAME(sincos)(x).y; }
Real NAME(tan)(Real x) { return NAME(slope)(NAME(sincos)(x)); }
Real NAME(sinpi)(Real x) { return NAME(sincospi)(x).x; }
Real NAME(cospi)(Real x) { return NAME(sincospi)(x).y; }
Real NAME(tanpi)(Real x) { return NAME(slope)(NAME(sincospi)(x)); }

// asin(|x|) up to a half; beyond that, half of acos(|x|).
static Real NAME(folded_asin)(Real x) {
  const bool is_small = fabs(x) <= K(0.5);
  const Real square = is_small ? x * x : mad(fabs(x), K(-0.5), K(0.5));
  const Real large_root = sqrt(square);
  const Real root = is_small ? fabs(x) : large_root;
  return mad(root * square, NAME(asin_polynomial)(square), root);
}

Real NAME(asin)(Real x) {
  const Real angle = NAME(folded_asin)(x);
  return copysign(fabs(x) <= K(0.5) ? angle : mad(angle, -2, PI / 2), x);
}

Real NAME(acos)(Real x) {
  const Real angle = copysign(NAME(folded_asin)(x), x);
  return fabs(x) <= K(0.5) ? PI / 2 - angle : mad(angle, 2, x < 0 ? PI : 0);
}

// The angle whose tangent is `ratio`, at most 1, or else its inverse.
static Real NAME(octant_angle)(Real ratio, bool is_steep) {
  const Real angle = ODD_SERIES(atan, ratio);
  return is_steep ? PI / 2 - angle : angle;
}

Real NAME(atan)(Real x) {
  const Real size = fabs(x);
  const Real inverse = 1 / size;
  return copysign(NAME(octant_angle)(size > 1 ? inverse : size, size > 1), x);
}

Real NAME(atan2)(Real y, Real x) {
  const Real2 sizes = fabs((Real2)(y, x));
  const bool is_steep = sizes.x > sizes.y;
  const Real ratio = NAME(slope)(is_steep ? sizes.yx : sizes);
  const Real tie = y == 0 ? 0 : 1;  // Also for two zeros and for two infinities.
  const Real angle = NAME(octant_angle)(sizes.x == sizes.y ? tie : ratio, is_steep);
  return copysign(signbit(x) ? PI - angle : angle, y);
}

// Dividing gives exactly 1/4, 1/2 and 1 where the angles are those parts of PI.
Real NAME(asinpi)(Real x) { return asin(x) / PI; }
Real NAME(acospi)(Real x) { return acos(x) / PI; }
Real NAME(atanpi)(Real x) { return atan(x) / PI; }
Real NAME(atan2pi)(Real y, Real x) { return atan2(y, x) / PI; }
