// Changes the volume of 16-bit sound. The factor is in 256ths.
kernel void gain(global short* out, global const short* in, int factor, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  int sample = (in[i] * factor) >> 8;
  out[i] = (short)clamp(sample, -32768, 32767);
}
