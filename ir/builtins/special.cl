// The error and gamma functions.

Real NAME(erf)(Real x) {
  const Real small = mad(x, NAME(erf_polynomial)(x * x), x);
  const Real beyond_one = NAME(limit)(fabs(x) - 1, 0, BY_TYPE(3, 5));
  const Real large = 1 - NAME(assemble)(NAME(exp_parts)(NAME(erf_tail_polynomial)(beyond_one)));
  return copysign(fabs(x) < 1 ? small : large, x);
}

Real NAME(erfc)(Real x) {
  const Real size = NAME(limit)(fabs(x), 0, BY_TYPE(11, 28));
  const Real factor = NAME(erfc_polynomial)((size - 3) / (size + 3)) / mad(size, 2, 1);
  const Real tail = factor * NAME(wide_exp)(-NAME(exact_product)(size, size));
  return x == 0 ? 1 : x < 0 ? 2 - tail : tail;
}

static Wide NAME(log_of_wide)(Wide x) {
  return NAME(wide_add)(NAME(wide_log)(x.x), NAME(widen)(x.y / x.x));
}

// Stirling's series, for x >= 8.
static Wide NAME(log_gamma_large)(Wide x) {
  const Wide leading = NAME(wide_multiply)(NAME(wide_add)(x, NAME(widen)(K(-0.5))),
                                           NAME(wide_add)(NAME(log_of_wide)(x), NAME(widen)(-1)));
  const Real inverse = 1 / x.x;
  const Real series = inverse * NAME(stirling_polynomial)(inverse * inverse);
  return NAME(wide_add)(NAME(wide_add)(leading, WIDE_CONSTANT(STIRLING)), NAME(widen)(series));
}

// log |gamma(x)|. At the poles, and where it overflows, the result is infinite or NaN.
static Wide NAME(log_gamma)(Real x) {
  const Real size = fabs(x);
  const Wide log_size = NAME(wide_log)(size);
  Wide result = NAME(log_gamma_large)(NAME(exact_sum)(size, size < 8 ? 8 : 0));
  if (size < 8) {  // gamma(x) = gamma(x + 8) / (x (x + 1) ... (x + 7))
    Wide product = NAME(widen)(1);
    for (int k = 1; k < 8; ++k) product = NAME(wide_multiply)(product, NAME(exact_sum)(size, k));
    result = NAME(wide_add)(result, -NAME(wide_add)(NAME(log_of_wide)(product), log_size));
  }
  if (x < -EPSILON / 4) {  // gamma(x) gamma(-x) = -pi / (x sin(pi x))
    const Wide log_divisor = NAME(wide_add)(NAME(wide_log)(fabs(sinpi(x))), log_size);
    result = NAME(wide_add)(WIDE_CONSTANT(LOG_PI), -NAME(wide_add)(result, log_divisor));
  }
  return result;
}

static bool NAME(is_gamma_pole)(Real x) { return x <= 0 && trunc(x) == x; }
static bool NAME(is_gamma_negative)(Real x) { return x < 0 && trunc(floor(x) / 2) != floor(x) / 2; }

WithInt NAME(lgamma_r)(Real x) {
  const Real result = NAME(log_gamma)(x).x;
  const int sign = NAME(is_gamma_pole)(x) || isnan(x) ? 0 : NAME(is_gamma_negative)(x) ? -1 : 1;
  return (WithInt){x == 1 || x == 2 ? 0 : isnan(result) && !isnan(x) ? INF : result, sign};
}

Real NAME(lgamma)(Real x) { return NAME(lgamma_r)(x).real; }

Real NAME(tgamma)(Real x) {
  const Real size = NAME(wide_exp)(NAME(log_gamma)(x > 200 ? 200 : x));
  const Real result = NAME(negate_if)(size, NAME(is_gamma_negative)(x));
  return x == 0 ? copysign(INF, x) : NAME(is_gamma_pole)(x) ? NOT_A_NUMBER : result;
}
