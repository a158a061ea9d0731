// Structs, unions, arrays and program-scope constants.
#include "twin.h"

typedef struct {
  char tag;
  int count;
  short pair[2];
  ulong big;
  uchar last;
} Record;

typedef struct {
  short id;
  Record records[2];
  struct {
    uint low, high;
  } range;
} Nested;

typedef struct __attribute__((packed)) {
  uchar tag;
  uint word;
  ushort tail;
} Packed;

typedef struct {
  uchar red, green, blue;
} Pixel;

typedef union {
  uint word;
  float real;
  ushort halves[2];
  uchar bytes[4];
} Word;

enum Colour { kRed = -2, kGreen, kBlue = 40 };

constant uint kPrimes[] = {2, 3, 5, 7, 11, 13, 17, 19};
constant short kGrid[3][4] = {{1, -2, 3, -4}, {5, 6}, {-7, 8, 9, 10}};
constant Record kRecords[2] = {{-1, 2, {3, -4}, 5ul << 40, 6}, {7, -8, {9}, 10, 255}};
constant char kText[] = "a\t\"quoted\" \\ text\n";
constant float kScale = 1.5f * 4;

Record make_record(uint x, uint y) {
  Record r = {(char)x, (int)y, {(short)(x >> 8), (short)(y >> 4)}, (ulong)x * y, (uchar)(y >> 24)};
  if (x & 16) return r;
  r.count = 5;
  return r;
}

uint hash_record(Record r) {
  uint h = r.tag;
  MIX(h, r.count);
  MIX(h, r.pair[0] * 3 + r.pair[1]);
  MIX(h, r.big ^ r.big >> 32);
  r.last++;  // The caller's is untouched.
  return h * 31 + r.last;
}

TWIN_FUNCTION(struct_passed_and_returned) {
  Record r = make_record(x, y);
  uint h = hash_record(r);
  return h + hash_record(r) * 3 + make_record(y, x).pair[1];
}

TWIN_FUNCTION(struct_copied_under_divergence) {
  Record a = make_record(x, y), b = make_record(y, 3);
  for (uint k = 0; k < x % 4; k++) {
    Record first = a;
    a = b;
    b = first;
    b.tag++;
  }
  Record chosen = y & 1 ? a : b;
  a.big = 0;
  return hash_record(chosen) + 7 * hash_record(a);
}

TWIN_FUNCTION(struct_nested_with_varying_indices) {
  Nested s = {3};
  s.records[x & 1] = make_record(x, y);
  s.records[y & 1].pair[x >> 1 & 1] = 77;
  s.range.high = y;
  Nested copy = s;
  s.records[0].count = 1;
  return hash_record(copy.records[0]) + 3 * hash_record(copy.records[1]) + copy.range.low +
         copy.range.high + copy.id + s.records[y >> 1 & 1].count;
}

Pixel rotate_channels(const Pixel* p) {
  Pixel result;
  result.red = p->green;
  result.green = p->blue;
  result.blue = p->red;
  return result;
}

TWIN(struct_of_three_bytes_assigned_from_itself) {
  WORK_ITEM(i);
  Pixel p = ((global const Pixel*)in)[i];
  p = rotate_channels(&p);
  ((global Pixel*)out)[i] = p;
}

TWIN(struct_fields_in_global_memory) {
  WORK_ITEM(i);
  global Nested* to = (global Nested*)out + i;
  global const Record* from = (global const Record*)in + in[i] % n;
  to->id = from->tag;
  to->records[i & 1].big = from->big + 1;
  to->records[1].pair[in[i] & 1] = from->pair[1];
  to->range.high = hash_record(*from) + sizeof(Record) + 256 * sizeof(Nested);
}

TWIN(struct_packed) {
  WORK_ITEM(i);
  Packed p = ((global const Packed*)in)[i];
  p.word += p.tag + sizeof(Packed);
  global Packed* to = (global Packed*)out + i;
  *to = p;
  to->tail ^= to->word;
}

TWIN_FUNCTION(union_reinterprets) {
  Word w;
  w.real = (float)(x % 1000);
  uint h = w.word;
  w.word = y;
  w.bytes[x & 3] = 0xab;
  if (x & 4) w.halves[1] += w.bytes[0];
  Word copy = w;
  return h + copy.word + copy.halves[y & 1];
}

TWIN_FUNCTION(union_of_unequal_members) {
  union {
    ulong wide;
    uint words[2];
    Pixel pixel;
  } u = {(ulong)x << 32 | y};
  u.pixel.green = 9;
  u.words[y & 1] += 1;
  return (uint)(u.wide >> 12);
}

TWIN_FUNCTION(array_with_uniform_indices) {
  uint a[12];
  for (int k = 0; k < 12; k++) a[k] = x * k + y;
  if (x & 1) a[n % 12] = 5;
  uint h = 0;
  for (int k = 0; k < n % 7 + 5; k++) MIX(h, a[11 - k]);
  return h;
}

// The array is uniform until each work-item writes a slot of its own choice.
TWIN_FUNCTION(array_with_varying_indices) {
  uint counts[8] = {0};
  for (int k = 0; k < 8; k++) counts[x >> 3 * k & 7]++;
  return counts[y & 7] + 16 * counts[3] + 256 * counts[counts[0] & 7];
}

TWIN_FUNCTION(array_of_bytes_in_two_dimensions) {
  char grid[3][5] = {{1, 2, 3}, {-4}};
  grid[x % 3][y % 5] = x >> 8;
  uint h = sizeof(grid) + sizeof(grid[0]);
  for (int k = 0; k < 15; k++) MIX(h, grid[k / 5][k % 5]);
  return h;
}

TWIN_FUNCTION(array_initialised_on_each_trip) {
  uint h = 0;
  for (uint k = 0; k < y % 4 + 1; k++) {
    uint a[5] = {k, x};
    a[(x + k) % 5] += 9;
    MIX(h, a[0] + a[1] + 2 * a[2] + 3 * a[3] + 4 * a[4]);
  }
  return h;
}

TWIN(array_insertion_sort) {
  WORK_ITEM(i);
  uint a[9];
  for (int k = 0; k < 9; k++) {
    uint value = in[k * n + i];
    int j = k;
    for (; j > 0 && a[j - 1] > value; j--) a[j] = a[j - 1];
    a[j] = value;
  }
  for (int k = 0; k < 9; k++) out[k * n + i] = a[k];
}

TWIN_FUNCTION(array_as_stack) {
  struct Entry {
    ushort node;
    ulong weight;
  } stack[8] = {{1, x}};
  uint h = 0;
  for (int top = 1; top > 0;) {
    struct Entry entry = stack[--top];
    MIX(h, entry.node + (entry.weight >> 7));
    for (int child = 2 * entry.node; child < 2 * entry.node + 2 && child < 32; child++) {
      if ((y >> child & 1) == 0) continue;
      stack[top].node = child;
      stack[top++].weight = entry.weight * child;
    }
  }
  return h;
}

TWIN_FUNCTION(array_of_four_kilobytes) {
  uint a[1024];
  for (int k = 0; k < 1024; k++) a[k] = x + k;
  a[y % 1024] = 0;
  return a[x % 1024] + a[(y + 1) % 1024] + a[n];
}

TWIN_FUNCTION(constant_tables) {
  uint h = kPrimes[x % 8] + kPrimes[n % 8] * kPrimes[2];
  MIX(h, kGrid[x % 3][y % 4]);
  MIX(h, kText[y % sizeof(kText)]);
  MIX(h, hash_record(kRecords[y & 1]));
  MIX(h, kRecords[x & 1].pair[y >> 1 & 1] * (int)kScale);
  enum Colour colour = x & 1 ? kGreen : kBlue;
  return h + colour;
}
