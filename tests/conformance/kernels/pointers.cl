// Pointers as values, and helper functions that take and return them.
#include "twin.h"

constant uint kEven[4] = {0, 2, 4, 6};
constant uint kOdd[4] = {1, 3, 5, 7};

void swap_words(uint* a, uint* b) {
  uint first = *a;
  *a = *b;
  *b = first;
}

bool take_lowest_bit(uint* bits, int* position) {
  for (int k = 0; k < 12; k++) {
    if ((*bits >> k & 1) == 0) continue;
    *bits ^= 1u << k;
    *position = k;
    return true;
  }
  return false;
}

global const uint* find_multiple(global const uint* first, global const uint* last, uint factor) {
  for (; first != last; first++) {
    if (*first % factor == 0) return first;
  }
  return 0;
}

void store_if_odd(global uint* to, uint value) {
  if (value % 2 == 0) return;
  *to = value;
}

uint sum_constants(constant uint* from, int count) {
  uint sum = 0;
  while (count--) sum += *from++;
  return sum;
}

TWIN_FUNCTION(helper_with_private_pointers) {
  uint a[3] = {x, y, 7};
  if (x & 1) swap_words(&x, &y);
  swap_words(a + x % 3, &a[y % 3]);
  swap_words(&y, a);
  return x + 3 * y + 5 * a[0] + 7 * a[1] + 11 * a[2];
}

TWIN_FUNCTION(helper_as_loop_condition) {
  uint h = 0;
  int position = -1;
  while (take_lowest_bit(&x, &position) && take_lowest_bit(&y, &position)) MIX(h, position);
  return h + x + y + position;
}

TWIN(helper_returns_early_and_caller_goes_on) {
  WORK_ITEM(i);
  for (int k = 0; k < 3; k++) {
    store_if_odd(out + k * n + i, in[k * n + i]);
    out[(3 + k) * n + i] = k;
  }
}

TWIN(helper_returns_pointer_or_null) {
  WORK_ITEM(i);
  global const uint* found = find_multiple(in + i, in + i + 5, 7);
  out[i] = found ? *found : 1;
  out[n + i] = !found + 2 * (found == 0) + 4 * (found != 0 && *found > 99);
  if (found) out[2 * n + i] = found - in;
}

TWIN_FUNCTION(select_between_constant_tables) {
  constant uint* table = x & 1 ? kOdd : kEven;
  return sum_constants(table + (y & 1), y % 4) + 100 * table[x >> 1 & 3];
}

TWIN_FUNCTION(select_between_private_variables) {
  uint a = 1, b = 2, c[2] = {3, 4};
  uint* p = x & 1 ? &a : x & 2 ? &b : &c[y & 1];
  *p += y;
  return a + 3 * b + 5 * c[0] + 7 * c[1] + (p == &b);
}

TWIN(select_between_buffers) {
  WORK_ITEM(i);
  out[i] = ~in[i];
  global const uint* from = in[n + i] & 1 ? in : out;
  global uint* to = out + n;
  if (in[i] & 2) to += n;
  to[i] = from[i];
}

// Each of these reads its own store through a pointer that could be to the input.
TWIN(buffer_chosen_in_branches) {
  WORK_ITEM(i);
  out[i] = ~in[i];
  global const uint* from = out;
  if (in[n + i] & 1) {
    out[2 * n + i] = 1;
    from = in + in[i] % 3 * n;
  }
  out[n + i] = from[i];
}

TWIN(buffer_changed_in_loop) {
  WORK_ITEM(i);
  global const uint* from = in;
  for (uint step = 0; step <= in[n + i] % 4; step++) {
    out[(step + 1) * n + i] = 3 * from[step * n + i] + 1;
    from = out;
  }
}

TWIN(buffer_chosen_from_table) {
  WORK_ITEM(i);
  global const uint* buffers[3] = {in, out, in + n};
  out[i] = ~in[i];
  out[n + i] = buffers[in[n + i] % 3][i];
}

TWIN(buffer_chosen_as_integer) {
  WORK_ITEM(i);
  out[i] = ~in[i];
  ulong address = in[n + i] & 1 ? (ulong)in : (ulong)out;
  out[n + i] = ((global const uint*)address)[i];
}

// These have no such pointer, until a compiler makes one load of two.
TWIN(load_chosen_after_store) {
  WORK_ITEM(i);
  global uint* row = out + 4 * i;
  row[1]--;
  row[in[i] % 2] = (uint)(in[n + i] & 1 ? (long)in[2 * n + i] : (long)row[in[i] % 2]);
}

TWIN(load_chosen_before_store) {
  WORK_ITEM(i);
  global uint* row = out + 4 * i;
  long before = in[n + i] & 1 ? (long)row[0] : (long)in[2 * n + i];
  row[in[i] % 3] = in[i];
  row[3] = (uint)before;
}

TWIN_FUNCTION(store_to_one_of_two_private_places) {
  uint other[7] = {x, y, 1, 2, 3, 4, 5};
  other[x % 3] = other[4 + y % 3];
  uint single = x, several[5] = {4, x, x, y, x};
  uint* chosen = x % 3 == 1 ? &single : several + 3;
  *chosen |= 8;
  return single * 33 + other[y % 7];
}

TWIN_FUNCTION(private_arrays_swapped_in_loop) {
  uint a[4] = {x, y, 1, 2}, b[4] = {0};
  uint *from = a, *to = b;
  for (uint step = 0; step < y % 5; step++) {
    for (int k = 0; k < 4; k++) to[k] = from[k] + 3 * from[(k + 1) % 4];
    uint* first = from;
    from = to;
    to = first;
  }
  return from[x % 4] - a[0];
}

TWIN(pointer_arithmetic_and_comparison) {
  WORK_ITEM(i);
  global const uint* p = in + in[i] % 8 + 4;
  global const uint* q = &in[in[n + i] % 8 + 4];
  out[i] = (p < q) + 2 * (p <= q) + 4 * (p == q) + 8 * (p > q) + 16 * (p >= q) + 32 * (p != q);
  out[n + i] = (p - q) * 1000 + ((global const char*)p - (global const char*)q);
  out[2 * n + i] = p[-3] + *(2 + q);
  p -= 2;
  uint before = *p--;
  out[3 * n + i] = before + 3 * *--p;
}

TWIN(global_pointer_casts) {
  WORK_ITEM(i);
  global const void* raw = in;
  global uchar* bytes = (global uchar*)(out + i);
  out[i] = ((global const short*)raw)[i + 1];
  bytes[in[i] & 3] = ((global const char*)raw)[3 * i];
  ((global ulong*)out)[n + i] = ((global const ulong*)raw)[i] + out[i];
}

TWIN_FUNCTION(private_pointer_casts) {
  uint words[2] = {x, y};
  uchar* bytes = (uchar*)words;
  bytes[y % 8] = bytes[x % 8] + 1;
  float real = (float)(x % 512);
  return words[0] + 3 * words[1] + ((char*)&y)[2] + ((uchar*)&real)[2];
}

TWIN(pointer_through_integer) {
  WORK_ITEM(i);
  ulong address = (ulong)(in + i);
  out[i] = *(global const uint*)(address + 8) + (address - (ulong)in) + address % 4;
}

typedef struct {
  global const uint* data;
  int stride;
} Cursor;

uint advance_cursor(Cursor* cursor) {
  cursor->data += cursor->stride;
  return *cursor->data;
}

TWIN(pointers_in_structs_and_arrays) {
  WORK_ITEM(i);
  Cursor cursor = {in + i, in[i] & 1 ? n : 1};
  global uint* rows[3] = {out, out + n, out + 2 * n};
  global uint** row = &rows[in[i] % 3];
  advance_cursor(&cursor);
  (*row)[i] = advance_cursor(&cursor);
}

TWIN(compound_assignment_evaluates_address_once) {
  WORK_ITEM(i);
  global uint* p = out + 4 * i;
  int k = 0;
  p[k++] += in[i];
  p[k++]++;
  *(p += 2) ^= k;
  p[1] = p[0] = p[-1] + k;
}
