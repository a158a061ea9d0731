// What the device layer itself costs, on the device that the config chooses.
#include <benchmark/benchmark.h>

#include <vector>

#include "gantry/gantry.hpp"

namespace {

constexpr int kCount = 256;

const gantry::Device& device() {
  static const gantry::Device chosen = gantry::Runtime().device();
  return chosen;
}

struct Saxpy {
  Saxpy() { launch().wait(); }

  const gantry::Stream& launch() const {
    return stream.launch(kernel, {.global = {kCount}}, y, x, 2.0F, kCount);
  }

  gantry::Stream stream = device().stream();
  gantry::Buffer x = device().upload(std::vector<float>(kCount));
  gantry::Buffer y = device().upload(std::vector<float>(kCount));
  gantry::Kernel kernel = device()
                              .build(R"(
      kernel void saxpy(global float* y, const global float* x, float a, int n) {
        int i = get_global_id(0);
        if (i < n) y[i] += a * x[i];
      })")
                              .kernel("saxpy");
};

void allocate_and_free(benchmark::State& state) {
  const gantry::Device& owner = device();
  while (state.KeepRunning()) owner.allocate<float>(100000);
}

void launch_back_to_back(benchmark::State& state) {
  constexpr int kBatch = 1000;
  const Saxpy saxpy;
  while (state.KeepRunningBatch(kBatch)) {
    for (int i = 0; i < kBatch; ++i) saxpy.launch();
    saxpy.stream.wait();
  }
}

void launch_and_wait(benchmark::State& state) {
  const Saxpy saxpy;
  while (state.KeepRunning()) saxpy.launch().wait();
}

void download_and_wait(benchmark::State& state) {
  const Saxpy saxpy;
  std::vector<float> result(kCount);
  while (state.KeepRunning()) saxpy.stream.download(saxpy.y, result).wait();
}

void call_and_wait(benchmark::State& state) {
  const gantry::Stream stream = device().stream();
  while (state.KeepRunning()) stream.call([](const gantry::Error*) {}).wait();
}

}  // namespace

BENCHMARK(allocate_and_free)->UseRealTime();
BENCHMARK(launch_back_to_back)->UseRealTime();
BENCHMARK(launch_and_wait)->UseRealTime();
BENCHMARK(download_and_wait)->UseRealTime();
BENCHMARK(call_and_wait)->UseRealTime();
