// Integer shifts, division and built-ins, where OpenCL C and C++ part ways.

#define RESULT(value) out[row++ * get_global_size(0) + i] = (value)

#define INTEGER_KERNELS(T)                                                                      \
  kernel void shift_##T(global T* out, global const T* as, global const T* bs) {                \
    int i = get_global_id(0), row = 0;                                                          \
    T a = as[i], b = bs[i];                                                                     \
    RESULT(a << b);                                                                             \
    RESULT(a >> b);                                                                             \
    RESULT(a >> 67);                                                                            \
    RESULT(((T##2)(a) << (T##2)(b)).y);                                                         \
    RESULT(((T##2)(a) >> (T##2)(b)).x);                                                         \
    RESULT(a <<= b);                                                                            \
  }                                                                                             \
                                                                                                \
  kernel void divide_##T(global T* out, global const T* as, global const T* bs, T zero) {       \
    int i = get_global_id(0), row = 0;                                                          \
    T a = as[i], b = bs[i];                                                                     \
    RESULT(a / b);                                                                              \
    RESULT(a % b);                                                                              \
    RESULT(((T##2)(a) / (T##2)(b)).y);                                                          \
    RESULT(b != 0 && b != (T) - 1 ? a / b : 1);                                                 \
    RESULT(a == 77 ? as[0] / zero : 2);                                                         \
    RESULT(a / zero + as[1] % zero);                                                            \
  }                                                                                             \
                                                                                                \
  kernel void builtins_##T(global T* out, global const T* as, global const T* bs) {             \
    int i = get_global_id(0), row = 0;                                                          \
    T a = as[i], b = bs[i];                                                                     \
    RESULT(min(a, b));                                                                          \
    RESULT(max(a, b));                                                                          \
    RESULT(clamp(a, (T)3, (T)100));                                                             \
    RESULT(abs(a));                                                                             \
    RESULT(abs_diff(a, b));                                                                     \
    RESULT(add_sat(a, b));                                                                      \
    RESULT(sub_sat(a, b));                                                                      \
    RESULT(hadd(a, b));                                                                         \
    RESULT(rhadd(a, b));                                                                        \
    RESULT(mul_hi(a, b));                                                                       \
    RESULT(rotate(a, b));                                                                       \
    RESULT(clz(a));                                                                             \
    RESULT(popcount(a));                                                                        \
    RESULT(select(a, b, b));                                                                    \
    RESULT(bitselect(a, b, (T)0x3c));                                                           \
  }                                                                                             \
                                                                                                \
  kernel void saturate_##T(global T* out, global const long* whole, global const float* real) { \
    int i = get_global_id(0), row = 0;                                                          \
    RESULT(convert_##T##_sat(whole[i]));                                                        \
    RESULT(convert_##T##_sat((ulong)whole[i]));                                                 \
    RESULT(convert_##T##_sat((int)whole[i]));                                                   \
    RESULT(convert_##T##_sat(real[i]));                                                         \
    RESULT(convert_##T##_sat_rte(real[i]));                                                     \
    RESULT(convert_##T##_sat_rtp(real[i]));                                                     \
    RESULT(convert_##T##_sat_rtn(real[i]));                                                     \
  }

INTEGER_KERNELS(char)
INTEGER_KERNELS(uchar)
INTEGER_KERNELS(short)
INTEGER_KERNELS(ushort)
INTEGER_KERNELS(int)
INTEGER_KERNELS(uint)
INTEGER_KERNELS(long)
INTEGER_KERNELS(ulong)

kernel void builtins_24_bit(global int* out, global const int* as, global const int* bs) {
  int i = get_global_id(0), row = 0;
  short a = as[i], b = bs[i];
  RESULT(mul24((int)a, (int)b));
  RESULT(mad24((int)a, (int)b, 7));
  RESULT(mul24((uint)(ushort)a, (uint)(ushort)b));
  RESULT(upsample(a, (ushort)b));
}

// Compilers know these idioms, and replace each with one instruction.
kernel void byte_swaps(global int* out, global const int* as, global const int* bs) {
  int i = get_global_id(0), row = 0;
  ushort a = as[i];
  uint b = bs[i];
  RESULT((ushort)(a >> 8 | a << 8));
  RESULT((short)((short)a >> 8 & 0xff ^ a << 8));
  RESULT((ushort)(a / 256 + a * 256));
  RESULT((ushort)(mul_hi((uint)a, 1u << 24) | a << 8));
  RESULT(rotate(a, (ushort)8));
  RESULT(as_ushort(as_uchar2(a).yx));
  RESULT(upsample((uchar)a, (uchar)(a >> 8)));
  RESULT((ushort)(b >> 8 & 0xff | b << 8));
  RESULT(b >> 8 & 0xff | (b & 0xff) << 8);
  RESULT(as_uint(as_uchar4(b).yxwz));
  RESULT(as_uint(as_uchar4(b).wzyx));
  RESULT(as_uint(as_ushort2(b).yx));
}

// The same, in a kernel that has no narrow type.
kernel void wide_byte_swaps(global int* out, global const int* as, global const int* bs) {
  int i = get_global_id(0), row = 0;
  uint a = as[i] & 0xffff, b = bs[i];
  RESULT((a >> 8 | a << 8) & 0xffff);
  RESULT(b >> 8 & 0xff00ff | b << 8 & 0xff00ff00);
  RESULT(b >> 24 | b >> 8 & 0xff00 | b << 8 & 0xff0000 | b << 24);
}

// So are these. Each is alone in its branch, since a compiler may keep a sum that has other uses.
kernel void saturation_idioms(global ulong* out, global const ulong* as, global const ulong* bs) {
  int i = get_global_id(0);
  ulong a = as[i], b = bs[i];
  for (int row = 0; row < 8;) {
    ulong result;
    switch (row) {
      case 0: result = add_sat(a, b); break;
      case 1: result = a + b < a ? ULONG_MAX : a + b; break;
      case 2: result = a > b ? a - b : 0; break;
      case 3: result = sub_sat((char)a, (char)b); break;
      case 4: result = clamp((char)a + (char)b, -128, 127); break;
      case 5: result = sub_sat((short)a, (short)b); break;
      case 6: result = (uchar)(a + b) < (uchar)a ? 255 : (uchar)(a + b); break;
      default: result = sub_sat((int)a, (int)b);
    }
    RESULT(result);
  }
}

// Only the 16 bits of the result count.
kernel void bits_of_distances(global ulong* out, global const ulong* as, global const ulong* bs) {
  int i = get_global_id(0), row = 0;
  short distance[2] = {as[i], 0};
  for (short* p = distance + as[i] % 2; p < distance + 2; p++) {
    *p = popcount(abs_diff(distance[0], (short)bs[i]));
  }
  RESULT(distance[0]);
  RESULT(distance[1]);
}

// OpenCL leaves these to the implementation. In Gantry they saturate, and NaN gives 0.
kernel void cast_out_of_range(global long* out, global const float* xs, global const float* ys) {
  int i = get_global_id(0), row = 0;
  RESULT((int)xs[i]);
  RESULT((uint)xs[i]);
  RESULT((long)xs[i]);
  RESULT(convert_int2((float2)(xs[i], ys[i])).y);
}

// A compiler may take the trip from a mask to a float and back for no change.
kernel void saturate_masks(global uint* out, global const int* as, global const int* bs) {
  int i = get_global_id(0), row = 0;
  RESULT(convert_uint_sat((float)-(as[i] != 0)));
  RESULT(convert_ushort2_sat(convert_float2((short2)(bs[i]) != (short)0)).x);
}
