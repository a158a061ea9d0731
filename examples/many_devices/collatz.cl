// How many steps it takes each number from `first` on to reach 1.
kernel void collatz(global uint* steps, ulong first) {
  uint count = 0;
  for (ulong n = first + get_global_id(0); n != 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) ++count;
  steps[get_global_id(0)] = count;
}
