// Jobs, on the device that the config chooses: a streamed job against the same job run whole, and
// what a frame costs the host. Files go to the folder for temporary files.
#include <benchmark/benchmark.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "gantry/job.hpp"
#include "temporary_folder.hpp"

namespace {

constexpr std::uint64_t kRows = 65536;
constexpr std::uint64_t kWidth = 2048;

constexpr std::string_view kProgram = R"(
  kernel void smooth(global float* y, const global ushort* x, float gain, int rounds) {
    float v = x[get_global_id(0)];
    for (int i = 0; i < rounds; ++i) v = v * gain + 1;
    y[get_global_id(0)] = v;
  })";

constexpr std::string_view kJob = R"(
params: {w: 2048, gain: 0.5, rounds: 0}
programs: [smooth.cl]
buffers:
  x: {file: x.bin, dtype: uint16, shape: [h, w]}
  y: {dtype: float32, shape: [h, w]}
steps: [{kernel: smooth, global: [h*w], args: [y, x, gain, rounds]}]
batch: {over: h, size: 2048}
outputs: {y: y.bin}
)";

struct Scene {
  Scene() {
    std::memset(x.bytes().data(), 1, x.bytes().size());
    std::memset(y.bytes().data(), 0, y.bytes().size());
    gantry::save_bytes(folder / "x.bin", x.bytes());
    gantry::save_bytes(folder / "smooth.cl", std::as_bytes(std::span(kProgram)));
  }

  gantry::Job job(std::int64_t rounds) const {
    return gantry::Job::from_bytes(device, kJob, {.params = {{"rounds", std::to_string(rounds)}}},
                                   folder / "job.yaml");
  }

  gantry::bench::TemporaryFolder temporary;
  std::filesystem::path folder = temporary.path();
  gantry::Device device = gantry::Runtime().device();
  gantry::Stream stream = device.stream();
  gantry::NdArray x{{GANTRY_DTYPE_UINT16, {kRows, kWidth}}};
  gantry::NdArray y{{GANTRY_DTYPE_FLOAT32, {kRows, kWidth}}};
};

Scene& scene() {
  static Scene made;
  return made;
}

// Times `run` after a first call, and checks the last number that it leaves in the scene's `y`.
template <typename Run, typename Fetch>
void measure(benchmark::State& state, const Run& run, const Fetch& fetch) {
  const std::span<std::byte> last = scene().y.bytes().last(sizeof(float));
  run();
  std::ranges::fill(last, std::byte{0});
  while (state.KeepRunning()) run();
  fetch(last);
  float result = 0;
  std::memcpy(&result, last.data(), sizeof result);
  float expected = 257;
  for (std::int64_t i = 0; i < state.range(); ++i) expected = expected * 0.5F + 1;
  if (result != expected) state.SkipWithError("wrong result");
  const std::size_t bytes = scene().x.bytes().size() + scene().y.bytes().size();
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(bytes));
}

void fetch_nothing(std::span<std::byte> /*last*/) {}

void fetch_from_file(std::span<std::byte> last) {
  std::ifstream file(scene().folder / "y.bin", std::ios::binary);
  file.seekg(-std::ssize(last), std::ios::end)
      .read(reinterpret_cast<char*>(last.data()), std::ssize(last));
}

void files_whole(benchmark::State& state) {
  gantry::Job job = scene().job(state.range());
  const auto run = [&] {
    job.reset();
    job.run(scene().stream);
    gantry::save_arrays(job.read_outputs(scene().folder));
  };
  measure(state, run, fetch_from_file);
}

void files_streamed(benchmark::State& state) {
  gantry::Job job = scene().job(state.range());
  const auto run = [&] {
    job.reset();
    job.run_batches(scene().stream, {.out_dir = scene().folder});
  };
  measure(state, run, fetch_from_file);
}

void memory_whole(benchmark::State& state) {
  gantry::Job job = scene().job(state.range());
  const gantry::Buffer x = scene().device.allocate<std::uint16_t>(kRows * kWidth);
  const auto run = [&] {
    x.write(scene().x.bytes());
    job.run(scene().stream, {{"x", x}});
    job.buffer("y").read(scene().y.bytes());
  };
  measure(state, run, fetch_nothing);
}

void memory_streamed(benchmark::State& state) {
  gantry::Job job = scene().job(state.range());
  const gantry::BatchOptions options{
      .sources = {{"x", gantry::RowSource::from_memory(scene().x.layout(), scene().x.bytes())}},
      .sinks = {{"y", gantry::RowSink::to_memory(scene().y.bytes())}}};
  measure(state, [&] { job.run_batches(scene().stream, options); }, fetch_nothing);
}

// One line a frame. With an argument of 1, each frame has a new param and other buffers.
void frame(benchmark::State& state) {
  gantry::Job job = scene().job(1);
  std::vector<gantry::Binding> frames[2];
  for (auto& bindings : frames) {
    bindings = {{"x", scene().device.upload(std::vector<std::uint16_t>(kWidth))},
                {"y", scene().device.allocate<float>(kWidth)}};
  }
  job.run(scene().stream, frames[0]);
  for (std::int64_t i = 0; state.KeepRunning(); i += state.range()) {
    if (state.range() != 0) job.set("gain", i);
    job.run(scene().stream, frames[i % 2]);
    scene().stream.wait();
  }
}

// The argument is the rounds of arithmetic for each sample.
void with_workloads(benchmark::internal::Benchmark* benchmark) {
  const bool is_processor = gantry::Runtime().device().info().kind == GANTRY_DEVICE_CPU;
  benchmark->Arg(1)->Arg(is_processor ? 100 : 8000);
  benchmark->UseRealTime()->Unit(benchmark::kMillisecond)->Iterations(3);
}

}  // namespace

BENCHMARK(files_whole)->Apply(with_workloads);
BENCHMARK(files_streamed)->Apply(with_workloads);
BENCHMARK(memory_whole)->Apply(with_workloads);
BENCHMARK(memory_streamed)->Apply(with_workloads);
BENCHMARK(frame)->Arg(0)->Arg(1)->UseRealTime();
