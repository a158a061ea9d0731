// How the time from source to loaded code grows with a kernel's length, for several shapes of
// kernel. `per_line` should stay about level. GANTRY_BACKEND chooses the backend.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <string>

#include "gantry/gantry.hpp"

namespace gantry::bench {
namespace {

// In `line`, {0} is its number, and {1} and {2} name two of eight variables.
std::string long_kernel(const char* line, std::int64_t count) {
  std::string source = R"(
kernel void k(global float* out, global const float* in, local float* tile, int n) {
  const int i = get_global_id(0);
  float v0 = in[i], v1 = v0 + 1, v2 = v0 + 2, v3 = v0 + 3, v4 = v0 + 4, v5 = 5, v6 = 6, v7 = 7;
)";
  for (std::int64_t i = 0; i < count; ++i) {
    source += fmt::format(fmt::runtime(line), i + 1, i % 8, (i * 5 + 3) % 8) + '\n';
  }
  return source + "  out[i] = v0 + v1 + v2 + v3 + v4 + v5 + v6 + v7;\n}\n";
}

void compile_time(benchmark::State& state, const char* line) {
  const Device device = Runtime(Config::from_yaml("cache: false")).device();
  const std::string source = long_kernel(line, state.range());
  const Buffer out = device.allocate<float>(1 << 20);
  const Buffer in = device.upload(std::vector<float>(1 << 20));
  for ([[maybe_unused]] auto iteration : state) {
    const Kernel kernel = device.build(source).kernel("k");
    device.stream().launch(kernel, {.global = {64}, .local = {64}}, out, in, Local{256}, 2).wait();
  }
  using Counter = benchmark::Counter;
  state.counters["per_line"] = Counter(static_cast<double>(state.range()),
                                       Counter::kIsIterationInvariantRate | Counter::kInvert);
}

void lengths(benchmark::internal::Benchmark* timing) {
  timing->Arg(312)->Arg(1250)->Arg(5000)->Iterations(1)->UseRealTime()->Unit(
      benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(compile_time, arithmetic, "v{1} = v{1} * v{2} + {0}.5f;")->Apply(lengths);
BENCHMARK_CAPTURE(compile_time, memory, "v{1} += in[i + {0} * n]; out[i + {0} * 64] = v{2};")
    ->Apply(lengths);
BENCHMARK_CAPTURE(compile_time, branches, "if (v{1} > {0}.0f) v{2} += in[i + {0}];")
    ->Apply(lengths);
BENCHMARK_CAPTURE(compile_time, loops, "for (int j = 0; j < n; ++j) v{1} += v{2} * in[j + {0}];")
    ->Apply(lengths);
BENCHMARK_CAPTURE(compile_time, maths, "v{1} = exp(v{2} - {0}.0f) + v{1};")->Apply(lengths);
BENCHMARK_CAPTURE(
    compile_time, barriers,
    "if ({0} % 2) tile[i] = v{1}; else v{2} += tile[63 - i]; barrier(CLK_LOCAL_MEM_FENCE);")
    ->Apply(lengths);

}  // namespace
}  // namespace gantry::bench
