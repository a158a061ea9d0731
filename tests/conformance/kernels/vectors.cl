// Vector types. Unless it says otherwise, each work-item reads and writes one vector of a buffer.

#define RESULT(value) out[row++ * get_global_size(0) + i] = (value)

// `Mask` is the signed integer type of T's size.
#define VECTOR_OPERATORS(T, Mask, N)                                                             \
  kernel void operators_##T##N(global T##N* out, global const T##N* as, global const T##N* bs) { \
    int i = get_global_id(0), row = 0;                                                           \
    T##N a = as[i], b = bs[i];                                                                   \
    RESULT(a + b * (T)2);                                                                        \
    RESULT((T)50 - a);                                                                           \
    RESULT(convert_##T##N(-(a < b)));                                                            \
    RESULT(convert_##T##N((a == b) & (Mask)100));                                                \
    RESULT(convert_##T##N(-((a && b) ^ !b)));                                                    \
    RESULT(a > b ? a : b);                                                                       \
    RESULT(select(a, b, a >= (T)7));                                                             \
    RESULT(min(a, (T)9));                                                                        \
    if (a.x > b.x) a += b;                                                                       \
    RESULT(a);                                                                                   \
  }

VECTOR_OPERATORS(char, char, 16)
VECTOR_OPERATORS(uchar, char, 3)
VECTOR_OPERATORS(uchar, char, 4)
VECTOR_OPERATORS(short, short, 8)
VECTOR_OPERATORS(ushort, short, 2)
VECTOR_OPERATORS(int, int, 3)
VECTOR_OPERATORS(uint, int, 8)
VECTOR_OPERATORS(long, long, 2)
VECTOR_OPERATORS(float, int, 2)
VECTOR_OPERATORS(float, int, 3)
VECTOR_OPERATORS(float, int, 4)
VECTOR_OPERATORS(float, int, 16)

kernel void swizzle_reads(global int4* out, global const int16* in) {
  int i = get_global_id(0), row = 0;
  int16 v = in[i];
  RESULT(v.lo.lo.wzyx);
  RESULT(v.sFa05);
  RESULT(v.even.odd);
  RESULT(v.hi.lo.xxzz);
  RESULT(in[i].s9876.yzwx);
  RESULT((int4)(v.s3, v.s45, v.sb));
  RESULT((int4)(v.s123, (int)v.s0));
  RESULT((int4)(v.s7));
  RESULT(shuffle(v.lo, (uint4)(7, 8, 2, 13)));
  RESULT(shuffle2(v.s0123, v.s89ab, (uint4)(0, 4, 7, 11)));
}

kernel void swizzle_writes(global int4* out, global const int16* in) {
  int i = get_global_id(0), row = 0;
  int4 v = in[i].s0123, other = in[i].s4567;
  v.xy = v.yx;
  RESULT(v);
  v.wzyx = v;
  RESULT(v);
  v.odd = other.lo;
  RESULT(v);
  v.hi.x = other.w;
  RESULT(v);
  v = (int4)(v.w, v.x, v.y, v.z);
  RESULT(v);
  RESULT(other);
  out[5 * get_global_size(0) + i].zx = v.xy;
}

// Neighbours write different components of one vector, so a store may touch only its own.
kernel void component_stores(global uint4* out, global const uint* in) {
  int i = get_global_id(0);
  if (i % 2) {
    out[i / 2].y = in[i];
  } else {
    out[i / 2].xw += (uint2)(in[i], 1);
  }
}

kernel void casts(global uint4* out, global const uint4* in) {
  int i = get_global_id(0), row = 0;
  uint4 v = in[i];
  RESULT(convert_uint4(as_uchar4(v.x)));
  RESULT(as_uint4(convert_int4(as_short4(v.xy))));
  RESULT(as_uint4(as_ulong2(v) + 0xffffffffUL));
  RESULT(as_uint4(convert_float4(v)));
  RESULT(convert_uint4(convert_uchar4_sat(as_int4(v) >> 22)));
  RESULT(as_uint4(~as_char16(v)));
  RESULT((uint4)(any(as_int4(v)), all(as_int4(v)), sizeof(float3), vec_step(short3)));
  RESULT(select(v, (uint4)(5), v));
  uint4 copy = v;
  ((uint*)&copy)[v.x % 4] = 9;
  RESULT(copy);
}

// Unlike an int3 array, these are packed and need only their components' alignment.
kernel void load_and_store(global int* out, global const int* in) {
  int i = get_global_id(0), n = get_global_size(0);
  int scratch[9];
  vstore3(vload3(i, in + 1).zyx, i, out + 1);
  vstore8(vload8(i, in + 3), 0, scratch + 1);
  vstore4(vload4(i & 1, scratch + 1), i, out + 3 * n + 1);
}

typedef struct {
  char tag;
  float3 position;
  uchar2 flags;
} Particle;

constant float3 kSteps[2] = {(float3)(1, 2, 3), (float3)(-4)};

Particle advance(Particle p, float3* total) {
  p.position += kSteps[p.flags.y & 1];
  p.flags = p.flags.yx;
  *total += p.position;
  return p;
}

kernel void in_structs(global Particle* particles, global float4* totals) {
  int i = get_global_id(0);
  float3 total = 0;
  for (int k = 0; k < particles[i].tag; k++) particles[i] = advance(particles[i], &total);
  totals[i] = (float4)(total, sizeof(Particle));
}

kernel void geometry(global float* out, global const float4* as, global const float4* bs) {
  int i = get_global_id(0), row = 0;
  float4 a = as[i], b = bs[i];
  RESULT(dot(a, b));
  RESULT(dot(a.xyz, b.xyz));
  RESULT(length(a));
  RESULT(length(a.xy));
  RESULT(distance(a.xyz, b.xyz));
  RESULT(normalize(a).z);
  RESULT(cross(a.xyz, b.xyz).x);
  RESULT(cross(a, b).y);
  RESULT(cross(a, b).z + cross(a, b).w);
  RESULT(sqrt(a).w);
  RESULT(fmax(a, b.x).y);
  RESULT(mix(a, b, 0.25f).z);
}
