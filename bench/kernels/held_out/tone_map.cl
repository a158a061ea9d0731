// Shows 12-bit samples as 8-bit pixels, through a table.
kernel void tone_map(global uchar* out, global const ushort* in, global const uchar* table,
                     int black, int n) {
  int i = get_global_id(0);
  if (i < n) out[i] = table[max(in[i] - black, 0)];
}
