// Every kind of kernel argument, and names that other languages reserve.

kernel void scalars(global long* out, char a, ulong b, uchar c, short d, float e, ushort f, long g,
                    int h, uint k) {
  out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = e * 4;
  out[5] = f, out[6] = g, out[7] = h, out[8] = k;
}

kernel void vectors(global int* out, uchar2 a, float3 b, char c, long2 d, int16 e) {
  out[0] = a.y, out[1] = b.x, out[2] = b.z, out[3] = c, out[4] = d.y >> 32;
  out[5] = e.s0, out[6] = e.sf;
}

typedef struct {
  char tag;
  struct {
    long wide;
    short narrow;
  } inner;
  int table[70];  // More than Vulkan promises to take as push constants.
} Settings;

// Each work-item changes its own copy.
kernel void structure(global int* out, char before, Settings settings, int after) {
  int i = get_global_id(0);
  settings.table[i % 3] += i;
  after += i;
  out[i] = settings.table[i % 70] + settings.tag + (settings.inner.wide >> 32) +
           settings.inner.narrow + before + after;
}

kernel void constant_buffer(global int* out, constant int* table, int which) {
  int i = get_global_id(0);
  constant int weights[3] = {1, 10, 100};
  out[i] = table[i % 16] * weights[i % 3] + table[which];
}

kernel void optional_buffer(global int* out, global const int* bias) {
  int i = get_global_id(0);
  out[i] = bias ? bias[i] : -1;
}

// With one buffer for both, the second load sees the first store.
kernel void maybe_aliased(global int* a, global int* b) {
  int i = get_global_id(0);
  int before = b[i];
  a[i] = before + 1;
  a[i] = b[i] * 10 + before;
}

kernel void increment_bytes(global uchar* restrict out, global const uchar* restrict in) {
  out[get_global_id(0)] = in[get_global_id(0)] + 1;
}

kernel void fill(global int* out, int value) { out[get_global_id(0)] = value; }

kernel void calls_kernel(global int* out) {
  fill(out, 4);
  out[get_global_id(0)] += 1;
}

kernel void does_nothing(global int* unused) {}

typedef struct {
  int class, new, sample;
} namespace;

constant int layout[2] = {100, 200};

int texture(namespace this, int inout) { return this.class + this.new* this.sample + inout; }

// Keywords and built-in names of C++, CUDA and GLSL.
kernel void template(global int* buffer, int uniform, int threadIdx, int gl_GlobalInvocationID) {
  local int shared[1];
  int in = get_global_id(0), blockDim = 2, vec4 = 3, operator= 4, double__underscore = 5;
  int größe = 6;
  namespace delete = {blockDim, vec4, operator};
  if (get_local_id(0) == 0) shared[0] = uniform;
  barrier(CLK_LOCAL_MEM_FENCE);
  buffer[in] = texture(delete, shared[0]) + threadIdx + gl_GlobalInvocationID + layout[in & 1] +
               double__underscore + größe;
}

// The name of a function in the C library and in CUDA's.
kernel void memset(global int* out) { out[get_global_id(0)] = 8; }
