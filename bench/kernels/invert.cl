kernel void invert(global uchar* out, global const uchar* in, int n) {
  int i = get_global_id(0);
  if (i < n) out[i] = 255 - in[i];
}
