// Work-group functions, float atomics, and the less usual corners of the language.

#define RESULT(value) out[row++ * count + i] = (value)

int total(int x) { return work_group_reduce_add(x); }

kernel void collectives(global int* out, global const int* xs) {
  int count = get_global_size(0) * get_global_size(1), row = 0;
  int size = get_local_size(0) * get_local_size(1);
  int i = get_group_id(0) * size + get_local_id(1) * get_local_size(0) + get_local_id(0);
  int x = xs[i];
  RESULT(total(x));
  RESULT(work_group_scan_inclusive_add((long)x << 32) >> 32);
  RESULT(work_group_scan_exclusive_add((float)x));
  RESULT(work_group_scan_exclusive_min(x));
  RESULT(work_group_scan_inclusive_max((uint)x));
  RESULT(work_group_broadcast(x, get_local_size(0) - 1, 0));
  RESULT(work_group_any(x == 49) + 2 * work_group_all(x + 50));
}

kernel void add_floats(global float* sums, global float* olds) {
  local float sum;
  if (get_local_id(0) == 0) sum = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  int i = get_global_id(0);
  atomic_add(&sum, 0.25f);
  olds[i] = atomic_add(sums, 1.0f);
  if (i % 3 == 0) atomic_add(sums + 1 + i % 2, -0.5f);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) atomic_add(sums + 3, sum);
}

constant int kSmall[] = {1, 2, 3};
constant int kLarge[] = {10, 20, 30};
constant int* constant kTables[] = {kSmall, kLarge + 1, 0};

typedef struct Link {
  constant char* name;
  constant struct Link* next;
} Link;

constant Link kRing[] = {{"a", kRing + 1}, {"bc", kRing}};

int classify(int x) {
  switch (x) {
    case -1 ... 1: return 1;
    case 2 ... 3:
    case 5: return 2;
    default: return 3;
  }
}

kernel __attribute__((vec_type_hint(float4), work_group_size_hint(2, 1, 1))) void corners(
    global int* out, int trips) {
  int count = get_global_size(0), i = get_global_id(0), row = 0;
  RESULT(kTables[i % 3] ? kTables[i % 3][1] : -1);
  Link link = kRing[i % 2];
  RESULT(link.next->name[0]);
  RESULT(classify(i));
  int sum = 0;
#pragma unroll
  for (int k = 0; k < 4; k++) sum += i;
#pragma unroll 2
  for (int k = 0; k < trips; k++) sum += 10;
  __attribute__((opencl_unroll_hint(1))) while (sum < 100)
    sum += 100;
  RESULT(sum);
  int high = INT_MAX - i;
  RESULT(high < INT_MAX && high + 1 > trips);
  RESULT(vec_step(float3) + vec_step(i) + __IMAGE_SUPPORT__ + __ENDIAN_LITTLE__ + CL_VERSION_1_2 +
         __OPENCL_C_VERSION__);
}
