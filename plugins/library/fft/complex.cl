// Complex numbers.

typedef REAL Real;
typedef REAL __attribute__((ext_vector_type(2))) Complex;

static Complex times(Complex a, Complex b) {
  return (Complex)(mad(a.x, b.x, -(a.y * b.y)), mad(a.x, b.y, a.y * b.x));
}

static Complex times_minus_i(Complex z) { return (Complex)(z.y, -z.x); }
static Complex conjugate(Complex z) { return (Complex)(z.x, -z.y); }

// exp(-2 pi i step / steps), for those that no table could hold. `step` is less than `steps`.
static Complex computed_root(Index step, Index steps) {
  const Real half_turns = (Real)(2 * step > steps ? step - steps : step) / ((Real)steps / 2);
  return (Complex)(cospi(half_turns), -sinpi(half_turns));
}
