// out[i] = in[i] * scale + offset, as another type. One element for each work-item and no groups,
// so that a graph can fuse it.
//
//   In, Out   The elements' types.
//   Work      What they pass through: In itself where both are integers and nothing is computed.
//   Real      The type of Work's parts.
//   PART      One of the four macros below.
//   ROUND     A function such as rint, or nothing.

// The product is rounded before the sum, so that every device gives the same bits.
#pragma OPENCL FP_CONTRACT OFF

#define WHOLE(x) (x)
#define REAL_PART(z) (z).x
#define IMAGINARY_PART(z) (z).y
#define MAGNITUDE(z) hypot((z).x, (z).y)

#if IN_IS_HALF
#define LOAD(i) vload_half(i, in)
#elif IN_IS_BOOL
#define LOAD(i) (in[i] != 0)
#else
#define LOAD(i) in[i]
#endif

kernel void convert(global Out* out, const global In* in, Real scale, Real offset) {
  size_t i = get_global_id(0);
#if WORK_IS_COMPLEX
  Work x = JOIN(convert_, Work)(LOAD(i));
#else
  Work x = PART(LOAD(i));
#endif

#if IS_SCALED && WORK_IS_COMPLEX
  x = (Work)(x.x * scale + offset, x.y * scale);
#elif IS_SCALED
  x = x * scale + offset;
#endif

#if OUT_IS_BOOL && WORK_IS_COMPLEX
  out[i] = x.x != 0 || x.y != 0;
#elif OUT_IS_BOOL
  out[i] = x != 0;
#elif OUT_IS_HALF
  vstore_half(x, i, out);
#elif OUT_IS_COMPLEX && !WORK_IS_COMPLEX
  out[i] = (Out)(x, 0);
#elif !OUT_IS_INTEGER
  out[i] = JOIN(convert_, Out)(x);
#elif SATURATES
  out[i] = JOIN(JOIN(convert_, Out), _sat)(ROUND(x));
#elif WORK_IS_INTEGER
  out[i] = (Out)x;
#else
  out[i] = x < 0 ? (Out)convert_long_sat(ROUND(x)) : (Out)convert_ulong_sat(ROUND(x));
#endif
}
