// Built-ins that work on bits. Nothing here or in reals.glsl has a loop, so none can be cut short.

// False, but no compiler can tell.
bool cl_never() { return gl_NumWorkGroups.x == 0u; }

// Zero, but no compiler can tell any of its bits.
uint cl_zero() { return max(gl_WorkGroupID.x, gl_NumWorkGroups.x) ^ gl_NumWorkGroups.x; }

uint cl_clz(uint x) { return uint(31 - findMSB(x)); }

uint64_t cl_clz(uint64_t x) {
  const uvec2 words = unpack32(x);
  return words.y != 0u ? cl_clz(words.y) : 32u + cl_clz(words.x);
}

uint cl_popcount(uint x) { return uint(bitCount(x)); }
uint64_t cl_popcount(uint64_t x) { return cl_popcount(uint(x)) + cl_popcount(uint(x >> 32)); }

uint cl_mul_hi(uint a, uint b) { return uint(uint64_t(a) * b >> 32); }
uint cl_signed_mul_hi(uint a, uint b) { return uint(int64_t(int(a)) * int(b) >> 32); }

uint64_t cl_mul_hi(uint64_t a, uint64_t b) {
  const u64vec2 x = unpack32(a);
  const u64vec2 y = unpack32(b);
  const uint64_t first = x[1] * y[0] + (x[0] * y[0] >> 32);
  const uint64_t second = x[0] * y[1] + uint(first);
  return x[1] * y[1] + (first >> 32) + (second >> 32);
}

uint64_t cl_signed_mul_hi(uint64_t a, uint64_t b) {
  return cl_mul_hi(a, b) - (-(a >> 63) & b) - (-(b >> 63) & a);
}

// 128-bit numbers, with the low half in x.

u64vec2 wide_add(u64vec2 a, u64vec2 b) { return a + b + u64vec2(0, a.x + b.x < a.x); }
u64vec2 wide_negate(u64vec2 a) { return u64vec2(-a.x, ~a.y + uint64_t(a.x == 0ul)); }

// These shift right, and set the lowest bit if any that they drop was set.

uint64_t shift_out(uint64_t a, int count) {
  const int n = min(count, 63);
  return a >> n | uint64_t(a >> n << n != a);
}

u64vec2 shift_out(u64vec2 a, int count) {
  const bool is_far = count >= 64;
  const uint64_t low = is_far ? a.y | uint64_t(a.x != 0ul) : a.x;
  const uint64_t high = is_far ? 0ul : a.y;
  const int n = is_far ? min(count - 64, 63) : count;
  return u64vec2(shift_out(low, n) | high << 1 << (63 - n), high >> n);
}

// A finite number that is not zero: significand * 2^exponent. The significand's top bit is clear,
// and its lowest may stand for more that were dropped.
struct Parts {
  bool is_negative;
  int exponent;
  uint64_t significand;
};

// Moves the leading one to bit 62.
Parts normalised(Parts x) {
  const int n = int(cl_clz(x.significand)) - 1;
  return Parts(x.is_negative, x.exponent - n, x.significand << n);
}

// A format is its number of fraction bits, then of exponent bits.

int bias_of(ivec2 format) { return (1 << format.y - 1) - 1; }

Parts take_apart(uint64_t bits, ivec2 format) {
  const int field = int(bits >> format.x) & (1 << format.y) - 1;
  const uint64_t fraction = bits & (1ul << format.x) - 1ul;
  return normalised(Parts(bits >> format.x + format.y != 0ul,
                          max(field, 1) - bias_of(format) - format.x,
                          fraction | uint64_t(field != 0) << format.x));
}

// The bits of the nearest number.
uint64_t put_together(Parts exact, ivec2 format) {
  const Parts x = normalised(exact);
  const int infinite = (1 << format.y) - 1;
  const int field = x.exponent + 62 + bias_of(format);
  const uint64_t guarded = shift_out(x.significand, 60 - format.x + max(1 - field, 0));
  const uint64_t rounded = guarded + 1ul + (guarded >> 2 & 1ul) >> 2;
  const uint64_t bits = (uint64_t(clamp(field, 1, infinite) - 1) << format.x) + rounded;
  return min(bits, uint64_t(infinite) << format.x) | uint64_t(x.is_negative) << format.x + format.y;
}

// a * b + c, for normalised numbers of up to 53 bits. Its significand is zero if they cancel.
Parts fused_parts(Parts a, Parts b, Parts c) {
  const bool is_negative = a.is_negative != b.is_negative;
  const int product_exponent = a.exponent + b.exponent;
  const int addend_exponent = c.exponent - 62;
  int exponent = max(product_exponent, addend_exponent);
  const u64vec2 product = shift_out(
      u64vec2(a.significand * b.significand, cl_mul_hi(a.significand, b.significand)),
      exponent - product_exponent);
  const u64vec2 addend = shift_out(u64vec2(0, c.significand >> 2), exponent - addend_exponent);

  u64vec2 sum = wide_add(product, is_negative == c.is_negative ? addend : wide_negate(addend));
  const bool flips = sum.y >> 63 != 0ul;
  if (flips) sum = wide_negate(sum);
  if (sum.y == 0ul) {
    sum = u64vec2(sum.x << 62, sum.x >> 2);
    exponent -= 62;
  }
  const int n = int(cl_clz(sum.y)) - 1;
  return Parts(is_negative != flips, exponent + 64 - n,
               sum.y << n | sum.x >> 1 >> (63 - n) | uint64_t(sum.x << n != 0ul));
}

// Halves are converted by hand: GLSL's own conversions may round either way and flush.

float from_half(uint bits) {
  const uint magnitude = bits & 0x7FFFu;
  const uint rebased = (magnitude << 13) + (magnitude >= 0x7C00u ? 0x70000000u : 0x38000000u);
  const uint subnormal = floatBitsToUint(float(magnitude) * (1.0 / 16777216.0));
  return uintBitsToFloat((magnitude < 0x400u ? subnormal : rebased) | (bits & 0x8000u) << 16);
}

uint to_half(float x) {
  const uint magnitude = floatBitsToUint(x) & 0x7FFFFFFFu;
  const uint normal = magnitude - 0x38000000u + 0xFFFu + (magnitude >> 13 & 1u) >> 13;
  precise float aligned = abs(x) + 0.5;  // Its last bit is worth that of a subnormal half.
  const uint finite = magnitude < 0x38800000u ? floatBitsToUint(aligned) - 0x3F000000u : normal;
  return (magnitude > 0x7F800000u ? 0x7E00u : min(finite, 0x7C00u)) |
         floatBitsToUint(x) >> 16 & 0x8000u;
}
