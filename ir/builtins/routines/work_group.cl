// The work_group_ functions: `group_reduce_add_f32` is work_group_reduce_add of a float.
//
// Each takes scratch memory for SLOTS values of 8 bytes, and ends with a barrier, after which the
// next may use it. A larger group goes through it in several rounds.

#define SLOTS 256
#define RUN 16

static uint position(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
         get_local_id(0);
}

static uint group_size(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

static void meet(void) { barrier(CLK_LOCAL_MEM_FENCE); }

#define add(a, b) ((a) + (b))

// Gives (what precedes this work-item, that and its own value, the whole group's). One work-item
// scans each run of slots, and then everyone combines the runs' totals, all in the same order.
#define COMBINING(T, suffix, combine, identity)                                   \
  static T##3 scan_##combine##_##suffix(local T* scratch, T x) {                  \
    T##3 result = identity;                                                       \
    for (uint first = 0; first < group_size(); first += SLOTS) {                  \
      const uint count = min(group_size() - first, (uint)SLOTS);                  \
      const uint slot = position() - first;                                       \
      if (slot < count) scratch[slot] = x;                                        \
      meet();                                                                     \
      if (position() * RUN < count) {                                             \
        const uint start = position() * RUN;                                      \
        T sum = scratch[start];                                                   \
        for (uint i = start + 1; i < min(start + RUN, count); ++i)                \
          scratch[i] = sum = combine(sum, scratch[i]);                            \
      }                                                                           \
      meet();                                                                     \
      T before = result.z;                                                        \
      for (uint start = 0; start < count; start += RUN) {                         \
        result.z = combine(result.z, scratch[min(start + RUN, count) - 1]);       \
        before = start + RUN <= slot ? result.z : before;                         \
      }                                                                           \
      if (slot < count) {                                                         \
        result.x = slot % RUN == 0 ? before : combine(before, scratch[slot - 1]); \
        result.y = combine(before, scratch[slot]);                                \
      }                                                                           \
      meet();                                                                     \
    }                                                                             \
    return result;                                                                \
  }                                                                               \
  T group_scan_exclusive_##combine##_##suffix(local T* scratch, T x) {            \
    return scan_##combine##_##suffix(scratch, x).x;                               \
  }                                                                               \
  T group_scan_inclusive_##combine##_##suffix(local T* scratch, T x) {            \
    return scan_##combine##_##suffix(scratch, x).y;                               \
  }                                                                               \
  T group_reduce_##combine##_##suffix(local T* scratch, T x) {                    \
    return scan_##combine##_##suffix(scratch, x).z;                               \
  }

#define FUNCTIONS(T, suffix, lowest, highest)                                                   \
  COMBINING(T, suffix, min, highest)                                                            \
  COMBINING(T, suffix, max, lowest)                                                             \
  T group_broadcast_##suffix(local T* scratch, T value, size_t x, size_t y, size_t z) {         \
    if (get_local_id(0) == x && get_local_id(1) == y && get_local_id(2) == z) *scratch = value; \
    meet();                                                                                     \
    value = *scratch;                                                                           \
    meet();                                                                                     \
    return value;                                                                               \
  }

// Signed sums are made as unsigned ones, since a run's own sum may overflow where no result does.
#define SIGNED_SUM(function, T, suffix, unsigned_suffix) \
  T function##_##suffix(local u##T* scratch, T x) {      \
    return function##_##unsigned_suffix(scratch, x);     \
  }
#define SIGNED_SUMS(T, suffix, unsigned_suffix)                    \
  SIGNED_SUM(group_scan_exclusive_add, T, suffix, unsigned_suffix) \
  SIGNED_SUM(group_scan_inclusive_add, T, suffix, unsigned_suffix) \
  SIGNED_SUM(group_reduce_add, T, suffix, unsigned_suffix)

FUNCTIONS(int, i32, INT_MIN, INT_MAX)
FUNCTIONS(uint, u32, 0, UINT_MAX)
FUNCTIONS(long, i64, LONG_MIN, LONG_MAX)
FUNCTIONS(ulong, u64, 0, ULONG_MAX)
FUNCTIONS(float, f32, -INFINITY, INFINITY)
FUNCTIONS(double, f64, -INFINITY, INFINITY)
COMBINING(uint, u32, add, 0)
COMBINING(ulong, u64, add, 0)
COMBINING(float, f32, add, 0)
COMBINING(double, f64, add, 0)
SIGNED_SUMS(int, i32, u32)
SIGNED_SUMS(long, i64, u64)

int group_any_i32(local uint* scratch, int x) { return group_reduce_max_u32(scratch, x != 0); }
int group_all_i32(local uint* scratch, int x) { return group_reduce_min_u32(scratch, x != 0); }
