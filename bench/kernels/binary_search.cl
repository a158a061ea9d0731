// Finds the first of the sorted values that is not less than each key.
kernel void binary_search(global int* places, global const int* sorted, global const int* keys,
                          int length, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  int key = keys[i];
  int low = 0, high = length;
  while (low < high) {
    int middle = (low + high) / 2;
    if (sorted[middle] < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  places[i] = low;
}
