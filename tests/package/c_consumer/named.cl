#include <name.h>

kernel void NAME(void) {}
