// Loops of every kind, left in every way, by all work-items together and by each on its own.
#include "twin.h"

TWIN_FUNCTION(for_uniform) {
  for (int k = 0; k < n % 23; k++) MIX(x, y + k);
  for (int k = n; k < 0; k++) x = 0;
  return x;
}

TWIN_FUNCTION(for_divergent) {
  uint h = 0;
  for (uint k = x % 7; k < y % 19; k += 1 + (x >> 8) % 3) MIX(h, k);
  return h;
}

TWIN_FUNCTION(counting_down) {
  uint h = 0;
  for (uint k = x % 11; k-- > 0;) MIX(h, k);
  for (int k = y % 6; k >= -2; k -= 2) MIX(h, k);
  return h;
}

TWIN_FUNCTION(narrow_counter_wraps) {
  uint h = 0;
  for (uchar k = 250 - x % 4; k != y % 9; k++) MIX(h, k);
  for (uint k = 0xfffffffcu; k != x % 5; k++) MIX(h, (ulong)k >> 16);
  return h;
}

TWIN_FUNCTION(while_collatz) {
  uint value = x % 60 + 1, steps = 0;
  while (value != 1) {
    value = value & 1 ? 3 * value + 1 : value / 2;
    steps++;
  }
  return steps;
}

TWIN_FUNCTION(while_with_side_effect_in_condition) {
  uint tests = 0, left = x % 9;
  while (tests++, left-- > 0 && (y >>= 1) != 0) tests += 16;
  return tests + 1000 * left + y;
}

// `continue` goes to the condition.
TWIN_FUNCTION(do_while_with_continue) {
  uint h = 0, k = 0;
  do {
    if (x >> k & 1) continue;
    MIX(h, k);
  } while (++k < y % 12);
  return h + k;
}

TWIN_FUNCTION(do_while_false_with_breaks) {
  do {
    if (x & 1) break;
    y += 3;
    if (x & 2) continue;
    y *= 5;
  } while (0);
  return y;
}

// `continue` runs the step; `break` does not.
TWIN_FUNCTION(for_with_break_and_continue) {
  uint h = 0;
  int k, steps;
  for (k = 0, steps = 0; k < 16; k++, steps += 3) {
    if (x >> k & 1) continue;
    MIX(h, k);
    if ((y >> k & 7) == 5) break;
    MIX(h, 1);
  }
  return h + 100 * k + steps;
}

TWIN_FUNCTION(endless_loop_with_several_exits) {
  uint h = 0;
  for (int k = 0;; k++) {
    if (k == x % 13) {
      h += 1000;
      break;
    }
    MIX(h, k);
    if (k == y % 11) return h;
    if (k == n % 10 + 4) {
      h = ~h;
      break;
    }
  }
  return h * 2;
}

// The counter is the same for all who are still in the loop, but not for those who have left it.
TWIN_FUNCTION(uniform_counter_lives_out_of_divergent_loop) {
  int k = 0, square = -1;
  for (; k < 20; k++) {
    square = k * k;
    if (k >= x % 24) break;
  }
  uint h = square;
  for (int j = 0; j < k; j++) MIX(h, j);
  return h + k;
}

TWIN(index_lives_out_of_divergent_loop) {
  WORK_ITEM(i);
  int at = i, row = 0;
  while (row < 7 && in[at] & 1) {
    at += n;
    row++;
  }
  out[at] = in[row] + in[at + 1];
}

TWIN_FUNCTION(uniform_update_under_divergent_condition) {
  int count = 0, last = -1;
  for (int k = 0; k < 12; k++) {
    if (x >> k & 1) continue;
    count++;
    last = k;
  }
  return count * 100 + last;
}

TWIN_FUNCTION(uniform_break_under_divergent_condition) {
  int k = 0;
  for (; k < 10; k++) {
    if (x & 1) {
      if (k == n % 4) break;
    }
    y += k;
  }
  return y * 16 + k;
}

TWIN_FUNCTION(carried_values_rotate) {
  uint a = 1, b = n, c = y;
  for (uint k = 0; k < x % 8; k++) {
    uint first = a;
    a = b;
    b = c;
    c = first;
  }
  return a + 7 * b + 49 * c;
}

// Variation reaches `a` only on the third trip.
TWIN_FUNCTION(variation_arrives_late) {
  uint a = 0, b = 0, c = 0;
  for (int k = 0; k < n % 4 + 3; k++) {
    a += b;
    b += c;
    c = x;
  }
  return a;
}

TWIN_FUNCTION(nested_divergent_loops) {
  uint h = 0;
  for (uint a = 0; a < x % 5; a++) {
    if (y >> a & 1) continue;
    for (uint b = a; b < y % 7; b++) {
      if ((x >> b & 3) == 0) continue;
      uint c = 0;
      while (true) {
        if (++c > b) break;
        if (h % 97 == 13) return h;
        MIX(h, c);
      }
      if (h % 5 == 0) break;
    }
    MIX(h, a);
  }
  return h + 1;
}

TWIN_FUNCTION(divergent_loop_in_uniform_loop_and_back) {
  uint h = 0;
  for (int a = 0; a < n % 4 + 1; a++) {
    int b = 0;
    for (; b < (x >> a) % 4; b++) {
      for (int c = 0; c < n % 3 + 1; c++) MIX(h, a + b + c);
    }
    MIX(h, b);
  }
  return h;
}

// Those who skip the loop would never get out of it.
TWIN_FUNCTION(loop_endless_for_inactive_work_items) {
  uint steps = 0;
  if (x % 4 == 0) {
    for (uint k = x % 64; k != 0; k -= 4) steps++;
  }
  if (y == 0x12345678) {
    for (uint k = 0; k != n % 2; k += 2) MIX(steps, k);
  }
  return steps;
}

TWIN(one_work_item_loops_far_longer) {
  WORK_ITEM(i);
  uint h = in[i];
  for (int k = 0; k < (i % 67 == 5 ? 3000 : 1); k++) MIX(h, k);
  out[i] = h;
}

TWIN(grid_stride_loop) {
  for (int k = get_global_id(0); k < 9 * n + 5; k += get_global_size(0)) out[k] = in[k] + k;
}

TWIN_FUNCTION(unroll_hints) {
#pragma unroll
  for (int k = 0; k < 5; k++) {
    if (y >> k & 1) continue;
    MIX(x, k);
  }
#pragma unroll 4
  for (uint k = 0; k < y % 11; k++) MIX(x, k);
  return x;
}

TWIN_FUNCTION(mixed_widths_live_out) {
  char narrow = 1;
  ulong wide = y;
  float real = 0.5f;
  bool flag = false;
  for (uint k = 0; k < x % 10; k++) {
    narrow *= 3;
    wide = wide * 0x100000001b3ul + k;
    real += 0.25f;
    flag = !flag;
  }
  return narrow + (uint)(wide >> 29) + as_uint(real) + flag;
}
