kernel void premultiply(global uchar4* out, global const uchar4* in, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  uchar4 pixel = in[i];
  pixel.x = pixel.x * pixel.w / 255;
  pixel.y = pixel.y * pixel.w / 255;
  pixel.z = pixel.z * pixel.w / 255;
  out[i] = pixel;
}
