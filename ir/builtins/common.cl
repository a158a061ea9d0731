// The common functions.

Real NAME(degrees)(Real x) { return x * K(57.295779513082320877); }
Real NAME(radians)(Real x) { return x * K(0.017453292519943295769); }
Real NAME(mix)(Real x, Real y, Real a) { return x + (y - x) * a; }
Real NAME(step)(Real edge, Real x) { return x < edge ? K(0.0) : K(1.0); }
Real NAME(sign)(Real x) { return x > 0 ? K(1.0) : x < 0 ? K(-1.0) : x == 0 ? x : K(0.0); }

Real NAME(smoothstep)(Real low, Real high, Real x) {
  const Real t = clamp((x - low) / (high - low), K(0.0), K(1.0));
  return t * t * (3 - 2 * t);
}
