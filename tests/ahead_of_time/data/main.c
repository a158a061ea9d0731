// Runs the kernels of kernels.cl and saxpy.cl, and checks them. It is both C and C++.
#include <math.h>
#include <stdio.h>

#include "kernels.h"
#include "saxpy.h"

#define CHECK(condition) \
  if (!(condition)) exit(printf("line %d is wrong\n", __LINE__))

static gantry_aot_range line(uint64_t global, uint32_t local) {
  const gantry_aot_range range = {1, {global, 0, 0}, {local, 0, 0}, {0, 0, 0}};
  return range;
}

static void check_saxpy(void) {
  float x[1004];
  float y[1004];
  for (int i = 0; i < 1004; ++i) x[i] = y[i] = (float)i;
  CHECK(saxpy_launch(line(1003, 0), y, x, 2) == GANTRY_AOT_OK);
  for (int i = 0; i < 1004; ++i) CHECK(y[i] == (i < 1003 ? 3 * i : i));
}

static void check_sum(void) {
  int32_t x[1024];
  int32_t total = 0;
  for (int i = 0; i < 1024; ++i) x[i] = i;
  CHECK(sum_launch(line(1024, 64), &total, x, 64 * sizeof total) == GANTRY_AOT_OK);
  CHECK(sum_launch(line(1000, 64), &total, x, 64 * sizeof total) == GANTRY_AOT_BAD_RANGE);
  CHECK(total == 1023 * 512);
}

static void check_collatz(void) {
  const int32_t size[2] = {37, 5};
  const gantry_aot_range range = {2, {41, 6, 0}, {0, 0, 0}, {0, 10, 0}};
  uint8_t steps[5][37];
  CHECK(collatz_launch(range, &steps[0][0], size) == GANTRY_AOT_OK);
  for (int y = 0; y < 5; ++y) {
    for (int x = 0; x < 37; ++x) {
      int count = "31415926"[x % 8] - '0';
      for (int n = x + y + 10; n != 1; ++count) n = n % 2 ? 3 * n + 1 : n / 2;
      CHECK(steps[y][x] == count);
    }
  }
}

static void check_maths(void) {
  double values[20];
  CHECK(maths_launch(line(20, 5), values, 0.5) == GANTRY_AOT_BAD_RANGE);
  CHECK(maths_launch(line(20, 0), values, 0.5) == GANTRY_AOT_OK);
  for (int i = 0; i < 20; ++i) CHECK(fabs(0.5 * exp(i * 0.25) + sin(i) + i / 3 - values[i]) < 1e-6);
}

int main(void) {
  check_saxpy();
  check_sum();
  check_collatz();
  check_maths();
  puts("all right");
  return 0;
}
