// Address patterns that a vectoriser treats apart, and near misses that it must not take for them.
#include "twin.h"

TWIN(consecutive_unaligned) {
  WORK_ITEM(i);
  out[i + 1] = in[i + 3] + in[i];
}

TWIN(consecutive_with_wide_and_unsigned_ids) {
  size_t wide = get_global_id(0);
  uint narrow = get_global_id(0);
  if (wide < n) out[wide] = in[narrow + 1];
  if (narrow < n) out[narrow + n] = in[(long)wide + 2];
}

TWIN(consecutive_under_divergent_masks) {
  WORK_ITEM(i);
  if (in[i] & 1) out[i] = in[n + i];
  if (i % 3 == 0) out[n + i] = i;
  if (i > 20 && i <= 27) out[2 * n + i] = in[i - 21];
}

TWIN(reversed) {
  WORK_ITEM(i);
  out[i] = in[n - 1 - i];
  if (in[i] & 1) out[2 * n - i] = in[i];
  out[4 * n - 2 * i] = in[3 * (n - i)];
}

TWIN(strided_by_constants) {
  WORK_ITEM(i);
  out[2 * i] = in[3 * i] + in[3 * i + 2];
  if (in[i] & 1) out[2 * n + 3 * i + 1] = in[4 * i + 3];
  out[8 * n + (i << 3)] = in[16 * i + 15];
}

TWIN(strided_by_argument) {
  WORK_ITEM(i);
  out[i * (n % 5 + 1)] = in[i * (n % 3)] + in[i * (n % 4)];
}

TWIN(interleaved_stores_and_loads) {
  WORK_ITEM(i);
  out[4 * i] = in[2 * i];
  out[4 * i + 2] = out[4 * i] + out[4 * i + 1];
  out[4 * i + 1] = in[2 * i + 1];
  if (in[i] & 1) out[4 * i + 3] = out[4 * i + 2];
}

// The first lanes' indices have wrapped, so the addresses of the others do not follow from theirs.
TWIN(unsigned_index_wraps_on_inactive_lanes) {
  uint j = (uint)get_global_id(0) - 5u;
  if (j < n - 5) out[j] = in[j];
  uint back = n - 3 - (uint)get_global_id(0);
  if (back < n) out[n + back] = in[back];
}

TWIN(narrow_index_wraps_on_active_lanes) {
  WORK_ITEM(i);
  uchar byte = i + 250;
  char with_sign = i + 121;
  ushort word = i + 65530;
  out[i] = in[byte] + 3 * in[128 + with_sign] + 5 * in[word % 64];
  out[n + i] = ((ulong)(0xfffffff9u + i) + 1) >> 8;
}

TWIN(nearly_consecutive) {
  WORK_ITEM(i);
  out[i ^ 1] = in[i / 2] + 3 * in[i >> 2] + 5 * in[i & ~3] + 7 * in[i | 1];
  out[2 * n + i] = in[i + (i > 40)] + 3 * in[i < 21 ? i : i + 7] + 5 * in[i * i % n];
}

TWIN(clamped) {
  WORK_ITEM(i);
  uint h = in[min(i + 9, n - 1)] + 3 * in[max(i - 9, 0)];
  for (int d = -2; d <= 2; d++) MIX(h, in[clamp(i + d, 0, n - 1)]);
  MIX(h, in[clamp(i, 19, 22)]);
  MIX(h, in[min((uint)(i - 3), (uint)(n - 1))]);
  out[i] = h;
}

TWIN(modulo) {
  WORK_ITEM(i);
  out[(i + 11) % n] = in[(i + n - 1) % n] + 3 * in[i % 7] + 5 * in[(i + 5) & 15];
  out[n + i % 10 * n + i / 10] = in[10 + (i - 20) % 8] + in[10 + (i - 20) / 8];
}

// Comparisons of ids are decided for whole vectors at once; these change in the middle of one.
TWIN(comparisons_of_ids) {
  WORK_ITEM(i);
  uint h = (i == 17) + 2 * (i != 32) + 4 * (n - i > 9) + 8 * ((uint)(i - 7) < 20u);
  if (3 * i <= n) h += 16;
  if ((char)(i + 3) < 0) h += 32;
  if (i + 0x7ffffff9u > 0x80000002u) h += 64;
  if ((int)(i + 0x7ffffff9u) > 0) h += 128;
  if (i < 5 || i > 9) h += 256;
  out[i] = h;
}

TWIN(gather) {
  WORK_ITEM(i);
  global const ulong* wide = (global const ulong*)in;
  out[i] = in[in[in[i] % n] % (16 * n)] + (wide[in[i] % n] >> 20);
  out[n + i] = (in + 8 * n)[(int)in[i] % n];
}

TWIN(scatter) {
  WORK_ITEM(i);
  if (in[i] % 3) out[i * 7 % n + in[n + i] % 4 * n] = i;
  ((global ulong*)out)[(2 + in[i] % 4) * n + i] = (ulong)in[i] << 17;
}

// The addresses that must not be touched lie gigabytes away.
TWIN(wild_addresses_on_inactive_lanes) {
  WORK_ITEM(i);
  long j = in[i] & 1 ? i : (1L << 40) + i;
  if (j < n) out[j] = in[j];
  out[n + i] = j < n && in[j] > 5 ? in[j + 1] : 0;
  if (in[i] == 0x12345678) out[(long)n << 32] = in[(long)n << 33] + in[((long)n << 34) + i];
}

TWIN(same_address_stores) {
  WORK_ITEM(i);
  out[0] = n;
  if (in[i] & 1) out[1] = 7;
  if (i == 21) out[2] = in[i];
  if (i == n - 1) out[3] += i;
  out[4 + in[i] % 4] = in[i] % 4;
}

TWIN(loads_see_own_stores) {
  WORK_ITEM(i);
  out[i] = 1;
  for (uint k = 0; k < 4; k++) {
    out[(in[i] >> k & 1) * n + i] += out[i] + k;
    out[2 * n + i] += out[n + i];
  }
}

// A store must not disturb the other bytes of its word.
TWIN(bytes) {
  WORK_ITEM(i);
  global const char* from = (global const char*)in;
  global uchar* to = (global uchar*)out;
  if (from[i] & 1) to[i + 1] = from[i + 3] >> 1;
  to[2 * n + 3 * i] = from[3 * i + 1];
  to[6 * n - i] = from[in[i] % n] / 3;
  to[8 * n + in[i] % 4 * n + i] = from[n - i];
}

TWIN(shorts) {
  WORK_ITEM(i);
  global const short* from = (global const short*)in;
  global ushort* to = (global ushort*)out;
  if (from[i] & 1) to[i + 1] = from[i + 3] >> 1;
  to[2 * n + 2 * i] = from[2 * i + 1];
  to[6 * n + in[i] % 4 * n + i] = from[in[i] % n] / 3;
}

TWIN(walk_along_rows) {
  WORK_ITEM(i);
  uint hash = 0;
  int length = n % 7 + 9;
  for (int j = 0; j < length; j++) MIX(hash, in[i * length + j]);
  for (int j = 0; j < length; j++) out[n + i * length + j] = in[i * length + j] + hash;
  global const uchar* bytes = (global const uchar*)in;
  for (uint j = i * 40u; j != i * 40u + in[i] % 40; j++) MIX(hash, bytes[j]);
  out[i] = hash;
}
