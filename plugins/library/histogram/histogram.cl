// Counts the values of each chunk into bins. It follows tiles.cl and edges.cl.
//
//   Real           The float type in which a bin is estimated.
//   METHOD         How a value's bin is found: one of the three below.
//   COUNTERS       The counters that a group has in local memory, or 0 if they are in global.
//   EDGES          The edges that it has there.
//   BYTES          What is done with an input of bytes: one of the two after those, or else 0.

#define BY_SHIFT 0     // Bins are a power of two integers wide.
#define BY_ESTIMATE 1  // Arithmetic finds the nearest edge, which is looked up only if it is close.
#define BY_SEARCH 2    // Arithmetic is too coarse even for that.

#define TALLIED 1  // Each of a byte's values is counted, and only then are their bins found.
#define AS_BINS 2  // Each is the number of its bin.

#if COUNTERS
#define SPACE local
#else
#define SPACE global
#endif

// binning.hpp describes it. Integers are taken as their distance from `origin`.
typedef struct {
  Number low;
  Number step;
  ulong origin;
  ulong lowest;  // These three hold the bits of a Value or a Real.
  ulong highest;
  ulong scale;
  float offset;
  float tolerance;
  int count;
  int first;
  int last;
  int shift;
} Bins;

#if EDGE_DIGITS == 53
#define VALUE_OF(bits) as_double(bits)
#define REAL_OF(bits) as_double(bits)
#elif EDGE_DIGITS
#define VALUE_OF(bits) as_float((uint)(bits))
#define REAL_OF(bits) as_float((uint)(bits))
#else
#define VALUE_OF(bits) (Value)(bits)
#define REAL_OF(bits) as_float((uint)(bits))
#endif

static Value from_origin(Value value, Bins bins) {
  return EDGE_DIGITS ? value : value - (Value)bins.origin;
}

static int bin_of(Value value, Bins bins, const SPACE Value* edges) {
#if METHOD == BY_SHIFT
  return min(value >> bins.shift, (Value)bins.last);
#elif METHOD == BY_ESTIMATE
  const Value distance = EDGE_DIGITS ? value - VALUE_OF(bins.lowest) : value;
  const float estimate = (Real)distance * REAL_OF(bins.scale) + bins.offset;
  // This rounds to a whole number, and leaves it in the low bits.
  const float whole = estimate + 0x1.8p23f;
  const int nearest = as_int(whole) - as_int(0x1.8p23f);
  const float error = estimate - (whole - 0x1.8p23f);
  int is_below = error < 0;
  if (fabs(error) <= bins.tolerance) is_below = value < edges[nearest];
  return clamp(nearest - is_below, bins.first, bins.last);
#else
  int bin = bins.first;
  for (int stride = 1 << (31 - clz(bins.count)); stride > 0; stride /= 2) {
    if (stride <= bins.last - bin && edges[bin + stride] <= value) bin += stride;
  }
  return bin;
#endif
}

// Adds `amount` to `counters[bin * spacing]`, if the element is in a bin.
static void count_element(Element element, uint amount, SPACE uint* counters, int spacing,
                          Bins bins, const SPACE Value* edges) {
  const Value value = from_origin(element, bins);
  if ((!EDGE_DIGITS || value >= VALUE_OF(bins.lowest)) & (value <= VALUE_OF(bins.highest))) {
    atomic_add(&counters[bin_of(value, bins, edges) * spacing], amount);
  }
}

static Value edge_of(int index, Bins bins) {
  return from_origin(edge_at(index, bins.step, bins.low), bins);
}

#if COUNTERS

static void clear(local uint* counters, int count) {
  for (int i = my_member(); i < count; i += GROUP) counters[i] = 0;
}

// Neighbours start at different copies, which are in different banks.
static uint sum_of_copies(const local uint* counters, int index, int copies) {
  uint total = 0;
  for (int i = 0; i < copies; ++i) total += counters[index * copies + ((i + index) & (copies - 1))];
  return total;
}

// Gives [row, chunk, bin] counts. Neighbouring work-items use different copies of each counter.
kernel void count_in_groups(global Out* out, const global In* in, Layout layout, Bins bins,
                            int copies) {
  local uint counters[COUNTERS];
  local Value edges[EDGES + 1];
  const Chunk chunk = my_chunk(layout);
  local uint* mine = counters + (my_member() & (copies - 1));
#if METHOD != BY_SHIFT
  for (int i = my_member(); i < bins.count; i += GROUP) edges[i] = edge_of(i, bins);
  if (my_member() == 0) edges[bins.count] = 0;  // It is read, but decides nothing.
#endif

#if BYTES == TALLIED
  local uint totals[256];
  clear(counters, 256 * copies);
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_ELEMENT(in, chunk, element, atomic_inc(&mine[(uchar)element * copies]))
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = my_member(); i < 256; i += GROUP) totals[i] = sum_of_copies(counters, i, copies);
  barrier(CLK_LOCAL_MEM_FENCE);
  copies = 1;
#endif

  clear(counters, bins.count * copies);
  barrier(CLK_LOCAL_MEM_FENCE);
#if BYTES == TALLIED
  for (int i = my_member(); i < 256; i += GROUP)
    count_element(i, totals[i], counters, 1, bins, edges);
#elif BYTES == AS_BINS
  FOR_EACH_ELEMENT(in, chunk, element, atomic_inc(&mine[(uchar)element * copies]))
#else
  FOR_EACH_ELEMENT(in, chunk, element, count_element(element, 1, mine, copies, bins, edges))
#endif
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int bin = my_member(); bin < bins.count; bin += GROUP) {
    out[chunk.slot * bins.count + bin] = sum_of_copies(counters, bin, copies);
  }
}

#else

kernel void clear_counters(global uint* counters) { counters[get_global_id(0)] = 0; }

kernel void list_edges(global Value* edges, Bins bins) {
  edges[get_global_id(0)] = edge_of(get_global_id(0), bins);
}

// Adds to [row, slice, bin] counts. A slice is as many chunks as a counter is sure to hold.
kernel void count_in_memory(global uint* counters, const global In* in, const global Value* edges,
                            Layout layout, Bins bins, ulong slices, ulong chunks_per_slice) {
  const Chunk chunk = my_chunk(layout);
  const ulong slice = chunk.row * slices + chunk.chunk / chunks_per_slice;
  counters += slice * bins.count;
  FOR_EACH_ELEMENT(in, chunk, element, count_element(element, 1, counters, 1, bins, edges))
}

#endif
