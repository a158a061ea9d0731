// A twin is a kernel in the subset that OpenCL C shares with C++. The suite also compiles it with
// the host's compiler, runs it there one work-item at a time, and expects the same bits from the
// device. A twin must be free of races and of undefined behaviour, signed overflow included.
//
// `in` holds 16 * n words and `out` 64 * n. Work-items from n on must do nothing.
#ifndef TWIN_H
#define TWIN_H

#ifndef TWIN
#define TWIN(name) kernel void name(global uint* out, global const uint* in, int n)
#endif

// A twin that maps two words of its own, x and y, to one. All work-items have the same n.
#define TWIN_FUNCTION(name)                             \
  uint name##_of(uint x, uint y, int n);                \
  TWIN(name) {                                          \
    int i = get_global_id(0);                           \
    if (i < n) out[i] = name##_of(in[i], in[n + i], n); \
  }                                                     \
  uint name##_of(uint x, uint y, int n)

// Starts a twin's body: declares the work-item's index.
#define WORK_ITEM(i)        \
  int i = get_global_id(0); \
  if (i >= n) return

// Adds a value to a running hash, so that the result depends on each step and on their order.
#define MIX(hash, value) ((hash) = (hash) * 31u + (uint)(value))

#endif
