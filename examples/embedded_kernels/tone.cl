#include "curve.h"

kernel void tone(global uchar* pixels) {
  int i = get_global_id(0);
  pixels[i] = curve(pixels[i]);
}
