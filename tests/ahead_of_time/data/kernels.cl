// Barriers, local memory of both kinds, and atomics.
kernel void sum(global int* total, global const int* x, local int* partial) {
  local int first;
  const size_t l = get_local_id(0);
  partial[l] = x[get_global_id(0)];
  for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < step) partial[l] += partial[l + step];
  }
  if (l == 0) first = partial[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (l == 1) atomic_add(total, first);
}

// Two dimensions with an offset, a divergent loop, a table, bytes, and a vector by value.
constant uchar kDigits[] = {3, 1, 4, 1, 5, 9, 2, 6};
kernel void collatz(global uchar* steps, int2 size) {
  const int x = get_global_id(0), y = get_global_id(1) - get_global_offset(1);
  int count = 0;
  for (ulong n = x + get_global_id(1); n != 1; ++count) n = n % 2 ? 3 * n + 1 : n / 2;
  if (x < size.x && y < size.y) steps[y * size.x + x] = count + kDigits[x % 8];
}

// Built-ins, doubles, and a parameter that is a keyword of C++.
__attribute__((reqd_work_group_size(4, 1, 1))) kernel void maths(global double* new, double scale) {
  const size_t i = get_global_id(0);
  new[i] = scale* exp(i * 0.25) + sin((float)i) + floor(i / 3.0f);
}
