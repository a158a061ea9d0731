// Branches, switches and operators that skip an operand.
#include "twin.h"

TWIN_FUNCTION(if_else_chain) {
  uint r;
  if (x % 5 == 0) {
    r = y + 1;
  } else if (x % 5 == 1) {
    r = y * 3;
  } else if (n % 2 == 0) {
    r = 7;
  } else {
    r = x ^ y;
  }
  return r;
}

// Each arm gives a uniform value, yet the result varies.
TWIN_FUNCTION(uniform_values_from_divergent_arms) {
  int count = 2;
  if (x & 1) count = n % 7;
  if (y & 2) count += 3;
  uint h = 1;
  for (int k = 0; k < count; k++) MIX(h, k);
  return h;
}

TWIN_FUNCTION(uniform_and_divergent_branches_nested) {
  uint h = x;
  if (n > 100) {
    if (x & 1) {
      if (n & 1) MIX(h, 1);
      if (y & 1) return h;
      MIX(h, 2);
    }
    MIX(h, 3);
  } else if (y & 4) {
    if (n & 1) return 4;
    MIX(h, 5);
  }
  return h + y;
}

TWIN_FUNCTION(returns_at_every_depth) {
  if (x % 7 == 0) return 1;
  if (x & 1) {
    if (y & 1) {
      if (y & 2) return 2;
      x += y;
    } else {
      return x;
    }
    x *= 3;
  }
  return x + 5;
}

TWIN(stores_round_kernel_returns) {
  WORK_ITEM(i);
  out[i] = 1;
  if (in[i] & 1) return;
  out[n + i] = 2;
  for (int k = 0; k < 4; k++) {
    if ((in[n + i] & 7) == k) return;
    out[(2 + k) * n + i] = k;
  }
  out[6 * n + i] = 3;
}

TWIN_FUNCTION(short_circuit_side_effects) {
  uint a = 0, b = 0, c = 0;
  bool first = (x & 1) && (a += y) > 100;
  bool second = (x & 2) || (b++, y & 1) || (c = x) == 0;
  if (!((y & 4) && ++a > 1) && (n > 100 || b++ == 0)) c += 9;
  return a + 5 * b + 25 * c + first + 2 * second;
}

TWIN_FUNCTION(conditional_operator_side_effects) {
  uint a = 1, b = 2;
  uint r = x & 1 ? a++ : y & 1 ? (b *= y) : (a = 7, b = 9);
  return r + 3 * a + 11 * b;
}

TWIN_FUNCTION(flags_in_bool_variables) {
  bool seen = false, odd = x & 1, any_high = y & 0xff00;
  for (int k = 0; k < 6; k++) {
    seen |= (x >> k & 3) == 3;
    odd = odd != (bool)(y >> k & 1);
    if (seen && !odd) any_high = !any_high;
  }
  return seen + 2 * odd + 4 * any_high + (seen == odd ? 8 : 0);
}

TWIN_FUNCTION(switch_with_fall_through) {
  uint h = y;
  switch (x % 9) {
    case 0: MIX(h, 1);
    case 1: MIX(h, 2); break;
    case 2:
    case 3: MIX(h, 3);
    default: MIX(h, 4);
    case 5: MIX(h, 5); break;
    case 7: return 99;
    case 8: MIX(h, 6);
  }
  return h;
}

TWIN_FUNCTION(switch_uniform_with_divergent_breaks) {
  uint h = 3;
  switch (n % 4) {
    case 1:
      if (x & 1) break;
      MIX(h, y);
    case 3:
      if (y & 1) {
        MIX(h, 7);
        break;
      }
      MIX(h, x);
    case 0: MIX(h, 8); break;
    default: h = 0;
  }
  return h;
}

TWIN_FUNCTION(switch_on_narrow_and_wide_values) {
  uint h = 0;
  switch ((char)x) {
    case -128: h = 1; break;
    case -1: h = 2; break;
    case 127: h = 3; break;
  }
  switch ((long)(int)y * 4) {
    case -4: return h + 10;
    case 0x1fffffffcL: return h + 20;
    case -0x200000000L: return h + 30;
    case 0: return h + 40;
  }
  return h;
}

TWIN_FUNCTION(switch_in_loop_with_continue) {
  uint h = 0;
  for (int k = 0; k < 8; k++) {
    switch (x >> 2 * k & 3) {
      case 0: continue;
      case 1: break;
      case 2:
        switch (y >> k & 3) {
          case 0: return h;
          case 1: continue;
          case 2: break;
          default: MIX(h, 5);
        }
      default: MIX(h, 6);
    }
    MIX(h, k);
  }
  return ~h;
}

TWIN_FUNCTION(loop_in_switch) {
  uint h = 1;
  switch (x & 3) {
    case 0:
      for (int k = 0; k < 9; k++) {
        if ((y & 7) == k) break;
        MIX(h, k);
      }
    case 1: {
      uint left = y % 5;
      while (left--) MIX(h, left);
      break;
    }
    default: break;
  }
  return h;
}
