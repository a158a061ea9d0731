#include "site.hpp"

#include <fmt/core.h>

#include "gantry/job.hpp"
#include "jobs/arrays.hpp"

namespace gantry::fuzz {
namespace {

// Between them, the kernels have every kind of parameter.
constexpr const char* kProgram = R"(
#include "pair.h"
constant int table[4] = {1, 2, 4, 8};
kernel void scale(global float* y, global const float* x, float gain) {
  y[get_global_id(0)] = gain * x[get_global_id(0)];
}
kernel void mix_up(global int* y, local int* tile, Pair pair, short2 v, int n) {
  tile[get_local_id(0)] = table[pair.a & 3];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = 0; i < n; ++i) atomic_add(y, tile[i] / v.x);
  if (pair.b > 1) printf("%d\n", n);
}
kernel void size_up(global int* y, read_only image2d_t image, sampler_t sampler) {
  *y = get_image_width(image);
})";

constexpr const char* kFusingJob = R"(
params: {gain: 2.0}
programs: [k.cl]
buffers:
  x: {file: x.npy, shape: [h, w]}
  t: {dtype: float32, shape: [h, w]}
  y: {dtype: float32, shape: [h, w]}
steps:
  - {kernel: scale, global: [h*w], args: [t, x, 2]}
  - {kernel: scale, global: [h*w], args: [y, t, gain]}
batch: {over: h, size: 2}
outputs: {y: y.npy}
)";

constexpr const char* kOperationJob = R"(
buffers:
  x: {dtype: float32, values: [[1, 2.5f], [0x3, 1e-3]]}
  y: {dtype: uint8, shape: [2, 2]}
steps:
  - {op: convert, args: [y, x]}
outputs: {y: y.png}
)";

constexpr const char* kArgumentsJob = R"(
params: {n: 4, twice: true}
programs:
  - {file: k.cl, defines: {N: 1}, include_dirs: [.], options: [-cl-mad-enable]}
buffers:
  x: {file: x.npy}
  y: &ints {dtype: int32, shape: [n/2], fill: -1}
  z: {<<: *ints, reinterpret: true}
steps:
  - repeat: 3
    steps:
      - {kernel: mix_up, global: [n, 2], local: [4, 1], offset: [1, 0], round_up: true,
         args: [y, {local: n*4}, [1, .inf], [2, 3], n-1]}
  - {kernel: size_up, global: [1],
     args: [z, {image: x, order: r}, {sampler: {coords: normalized, address: repeat}}]}
outputs: {y: out/y.bin}
)";

}  // namespace

Site::Site() {
  folder.write("k.cl", kProgram);
  folder.write("pair.h", "typedef struct { char a; double b; } Pair;");
  test::save(folder.path("x.npy"), test::array_of<float>({2, 3}, {1, 2, 3, 4, 5, 6}));
}

Runtime Site::runtime_caching_in(const std::string& name) const {
  const std::string yaml = fmt::format("{{backend: cpu, cache: {{dir: '{}'}}}}", folder.path(name));
  return Runtime(Config::from_yaml(yaml).set_use_environment(false));
}

std::vector<std::string> Site::jobs() { return {kFusingJob, kOperationJob, kArgumentsJob}; }

void Site::prepare_job(const std::string& bytes) const {
  Job::from_bytes(device, bytes, {}, folder.path("job")).prepare(device.stream());
}

}  // namespace gantry::fuzz
