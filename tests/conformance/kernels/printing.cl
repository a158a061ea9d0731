// printf.

constant char kFormat[] = "%s|%-5s|%5.2s|%c|%3c|100%%|{}\n";

kernel void formats(int n, float x) {
  printf("plain\n");
  printf("%d %i %u %5d|%-5d|%05d %+d %x %#X %o\n", -n, n, -n, n, n, n, n, n, n, n);
  printf("%hhd %hu %ld %lx\n", n + 200, -n, (long)n << 40, -1L);
  printf("%f %.2f %e %G %8.3f|%#.0f %a %f %F\n", x, x, x, x * 1e-6f, -x, x + 1.25f, x, INFINITY,
         -INFINITY);
  printf(kFormat, "50%d", "ab", "xyz", 'A' + n - 42, 'z');
  printf("%v4hld|%#v2hhx|%.1v3hlf|%v2lu\n", (int4)(1, -2, 3, n), (uchar2)(255, n),
         (float3)(x, 2, 3), (ulong2)(-1, 0));
}

kernel void choices(void) {
  int i = get_global_id(0);
  printf("%s %d %-4s|%s\n", __func__, i, i & 1 ? "odd" : "even",
         i == 0  ? "zero"
         : i < 3 ? "few"
                 : "many");
}

int say(int round, int value) { return printf("%d:%d\n", round, value); }

kernel void some_items(int round) {
  if (get_global_id(0) % 5 == 1) say(round, get_global_id(0));
}

kernel void other(int round) { printf("other %d\n", round); }

kernel void flood(global int* failures) {
  if (say(0, get_global_id(0)) != 0) atomic_inc(failures);
}
