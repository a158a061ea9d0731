// The geometric functions, for vectors of WIDTH components.

#undef Vector
#undef VECTOR_NAME
#if WIDTH == 1
#define Vector Real
#define VECTOR_NAME(function) NAME(function)
#else
#define Vector PASTE(Real, WIDTH)
#define VECTOR_NAME(function) PASTE(NAME(function), PASTE(x, WIDTH))
#endif

#if WIDTH == 1

Real NAME(dot)(Real p, Real q) { return p * q; }
Real NAME(length)(Real p) { return fabs(p); }
Real NAME(normalize)(Real p) { return p > 0 ? K(1.0) : p < 0 ? K(-1.0) : p; }

// Whether a sum of squares has neither overflowed nor lost digits to underflow.
static bool NAME(is_safe_square)(Real sum) {
  return sum >= BY_TYPE(0x1p-100f, 0x1p-960) && sum < INF;
}

// A factor for the components that makes their sum of squares safe.
static Real NAME(rescaling)(Real sum) {
  return sum < 1 ? BY_TYPE(0x1p100f, 0x1p700) : BY_TYPE(0x1p-68f, 0x1p-520);
}

#else

Real VECTOR_NAME(dot)(Vector p, Vector q) {
  Real sum = p.x * q.x;
  sum += p.y * q.y;
#if WIDTH > 2
  sum += p.z * q.z;
#endif
#if WIDTH > 3
  sum += p.w * q.w;
#endif
  return sum;
}

Real VECTOR_NAME(length)(Vector p) {
  const Real sum = dot(p, p);
  Real result = sqrt(sum);
  if (!NAME(is_safe_square)(sum)) {
    const Real factor = NAME(rescaling)(sum);
    result = sqrt(dot(p * factor, p * factor)) / factor;
  }
  return result;
}

Vector VECTOR_NAME(normalize)(Vector p) {
  Real sum = dot(p, p);
  if (!NAME(is_safe_square)(sum)) {
    p *= NAME(rescaling)(sum);
    if (any(isinf(p))) p = isinf(p) ? copysign((Vector)1, p) : p * 0;
    sum = dot(p, p);
    if (sum == 0) sum = 1;
  }
  return p * rsqrt(sum);
}

#endif

Real VECTOR_NAME(distance)(Vector p, Vector q) { return length(p - q); }

#if WIDTH == 3
Vector VECTOR_NAME(cross)(Vector p, Vector q) { return p.yzx * q.zxy - p.zxy * q.yzx; }
#elif WIDTH == 4
Vector VECTOR_NAME(cross)(Vector p, Vector q) { return (Vector)(cross(p.xyz, q.xyz), 0); }
#endif

#if BITS == 32
float VECTOR_NAME(fast_length)(Vector p) { return half_sqrt(dot(p, p)); }
float VECTOR_NAME(fast_distance)(Vector p, Vector q) { return fast_length(p - q); }

Vector VECTOR_NAME(fast_normalize)(Vector p) {
  const float sum = dot(p, p);
  return p * half_rsqrt(sum == 0 ? 1.0f : sum);
}
#endif
