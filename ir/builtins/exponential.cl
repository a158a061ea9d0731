// Exponentials and the hyperbolic functions made from them.

// Beyond this, exp is zero or infinite.
#define EXP_LIMIT BY_TYPE(105.0f, 747.0)

// Unlike clamp, keeps a NaN.
static Real NAME(limit)(Real x, Real low, Real high) {
  const Real capped = x > high ? high : x;
  return capped < low ? low : capped;
}

// A small whole number as an int. Cheaper than a cast, which saturates.
static int NAME(to_int)(Real whole) {
  const Real shifter = K(1.5) * INVERSE_EPSILON;
  return (int)(as_unsigned(whole + shifter) - as_unsigned(shifter));
}

// 2^n exp(r) as (1 + real) * 2^integer, for |r| up to log(2) / 2.
static WithInt NAME(exp_reduced)(Real r, Real n) {
  return (WithInt){mad(r * r, NAME(exp_polynomial)(r), r), NAME(to_int)(n)};
}

// The same form for exp(x), with |x| up to EXP_LIMIT.
static WithInt NAME(exp_parts)(Real x) {
  const Real n = rint(x * LOG2_E);
  return NAME(exp_reduced)(mad(n, -PART(LN2, 1), mad(n, -PART(LN2, 0), x)), n);
}

static Real NAME(assemble)(WithInt parts) { return NAME(scale)(1 + parts.real, parts.integer); }

Real NAME(exp)(Real x) {
  return NAME(assemble)(NAME(exp_parts)(NAME(limit)(x, -EXP_LIMIT, EXP_LIMIT)));
}

static Real NAME(wide_exp)(Wide x) {
  const Real high = NAME(limit)(x.x, -EXP_LIMIT, EXP_LIMIT);
  const Real n = rint(high * LOG2_E);
  const Real low = mad(n, -PART(LN2, 1), high == x.x ? x.y : 0);
  return NAME(assemble)(NAME(exp_reduced)(mad(n, -PART(LN2, 0), high) + low, n));
}

Real NAME(exp2)(Real x) {
  x = NAME(limit)(x, -EXP_LIMIT * LOG2_E, EXP_LIMIT * LOG2_E);
  const Real n = rint(x);
  return NAME(assemble)(NAME(exp_reduced)((x - n) * LN2, n));
}

Real NAME(exp10)(Real x) {
  x = NAME(limit)(x, -EXP_LIMIT * LOG10_E, EXP_LIMIT * LOG10_E);
  const Real n = rint(x * K(3.3219280948873623479));
  const Real rest = mad(n, -PART(LOG10_2, 1), mad(n, -PART(LOG10_2, 0), x));
  return NAME(assemble)(NAME(exp_reduced)(rest * BY_TYPE(M_LN10_F, M_LN10), n));
}

Real NAME(expm1)(Real x) {
  const WithInt parts = NAME(exp_parts)(NAME(limit)(x, -40, BY_TYPE(89, 710)));
  const Real half_power = POWER_OF_TWO((uint)parts.integer - 1);  // The whole could overflow.
  const Real result = 2 * mad(half_power, parts.real, half_power - K(0.5));
  return fabs(x) < EPSILON / 4 ? x : result;
}

// exp(|x|) / 2, which is finite for longer than exp.
static Real NAME(half_exp_of_size)(Real x) {
  const WithInt parts = NAME(exp_parts)(NAME(limit)(fabs(x), 0, EXP_LIMIT));
  return NAME(scale)(mad(parts.real, K(0.5), K(0.5)), parts.integer);
}

Real NAME(cosh)(Real x) {
  const Real rising = NAME(half_exp_of_size)(x);
  return rising + K(0.25) / rising;
}

Real NAME(sinh)(Real x) {
  const Real rising = NAME(half_exp_of_size)(x);
  const Real large = copysign(rising - K(0.25) / rising, x);
  const Real small = ODD_SERIES(sinh, x);
  return fabs(x) < 1 ? small : large;
}

Real NAME(tanh)(Real x) {
  const Real growth = NAME(expm1)(NAME(limit)(2 * fabs(x), 0, 40));
  return copysign(growth / (growth + 2), x);
}
