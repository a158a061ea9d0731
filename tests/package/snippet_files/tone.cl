kernel void tone(global uchar* out, const global float* in, float gain, float4 weights) {
  int i = get_global_id(1) * get_global_size(0) + get_global_id(0);
  out[i] = convert_uchar_sat(gain * weights.x * pow(in[2 * i], GAMMA));
}
