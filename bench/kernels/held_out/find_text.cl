// Marks each place where the pattern starts.
kernel void find_text(global uchar* found, global const char* text, constant char* pattern,
                      int pattern_length, int n) {
  int i = get_global_id(0);
  if (i > n - pattern_length) return;
  int j = 0;
  while (j < pattern_length && text[i + j] == pattern[j]) j++;
  found[i] = j == pattern_length;
}
