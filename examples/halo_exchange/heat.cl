// One step of diffusion, on a plate whose left and right edges meet.
kernel void heat(global float* next, const global float* now, int width) {
  int x = get_global_id(0), row = get_global_id(1) * width;
  float across = now[row + (x + width - 1) % width] + now[row + (x + 1) % width];
  float along = now[row - width + x] + now[row + width + x];
  next[row + x] = (across + along + 4 * now[row + x]) * 0.125f;
}
