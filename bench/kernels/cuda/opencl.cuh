// Makes the benchmarks' OpenCL C compile as the CUDA C++ that one would write by hand.
// Vector literals are the exception: the runner rewrites `(float4)(` as `make_float4(`.

// CUDA's own macro expands to the word `global`.
#undef __global__
#define kernel extern "C" __attribute__((__global__))
#define global
#define constant const
#define local __shared__

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;

#define FLT_MAX 3.402823466e+38f

#define AXIS(vector, axis) ((axis) == 0 ? vector.x : (axis) == 1 ? vector.y : vector.z)
#define get_local_id(axis) AXIS(threadIdx, axis)
#define get_group_id(axis) AXIS(blockIdx, axis)
#define get_local_size(axis) AXIS(blockDim, axis)
#define get_global_id(axis) (get_group_id(axis) * get_local_size(axis) + get_local_id(axis))
#define get_global_size(axis) (AXIS(gridDim, axis) * get_local_size(axis))

#define barrier(fences) __syncthreads()
#define atomic_add atomicAdd
#define atomic_inc(address) atomicAdd(address, 1)

#define VECTOR_OPERATOR(op)                                                                      \
  inline float2 operator op(float2 a, float2 b) { return {a.x op b.x, a.y op b.y}; }             \
  inline float3 operator op(float3 a, float3 b) { return {a.x op b.x, a.y op b.y, a.z op b.z}; } \
  inline float4 operator op(float4 a, float4 b) {                                                \
    return {a.x op b.x, a.y op b.y, a.z op b.z, a.w op b.w};                                     \
  }                                                                                              \
  inline float3 operator op(float3 a, float b) { return a op make_float3(b, b, b); }             \
  inline float4 operator op(float4 a, float b) { return a op make_float4(b, b, b, b); }
VECTOR_OPERATOR(+)
VECTOR_OPERATOR(-)
VECTOR_OPERATOR(*)

inline int clamp(int x, int low, int high) { return min(max(x, low), high); }
inline uint rotate(uint x, uint count) { return __funnelshift_l(x, x, count); }
inline float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline float3 normalize(float3 v) { return v * rsqrtf(dot(v, v)); }
inline float4 mix(float4 a, float4 b, float share) { return a + (b - a) * share; }

inline uchar convert_uchar_sat(float x) { return min(__float2uint_rz(x), 255u); }
inline float4 convert_float4(uchar4 v) { return make_float4(v.x, v.y, v.z, v.w); }
inline uchar4 convert_uchar4_sat(float4 v) {
  return {convert_uchar_sat(v.x), convert_uchar_sat(v.y), convert_uchar_sat(v.z),
          convert_uchar_sat(v.w)};
}
