// Replays chains of small kernels fused and unfused, and checks that the results agree.
// Usage: gantry-bench-fusion [BACKEND]...
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <random>
#include <stdexcept>
#include <vector>

#include "each_backend.hpp"
#include "gantry/gantry.hpp"
#include "measure.hpp"
#include "source.hpp"

namespace gantry::bench {
namespace {

// What a chain is recorded with: w x h elements, and the same random bytes and floats each time.
struct Bench {
  template <typename T>
  Buffer random_values(std::uint64_t count, float scale) const {
    constexpr std::uint64_t kPeriod =
        100'003;  // Making every value would take longer than the runs.
    std::vector<T> values(count);
    for (std::uint64_t i = 0; i < count; ++i) {
      values[i] = i < kPeriod ? static_cast<T>(static_cast<float>(random() % 256) * scale)
                              : values[i - kPeriod];
    }
    return graph.device().upload(values);
  }
  Buffer floats(std::uint64_t count) const { return random_values<float>(count, 1.0F / 256); }

  Graph graph;
  Program program;
  std::uint64_t w;
  std::uint64_t h;
  std::uint64_t n = w * h;
  mutable std::minstd_rand random{};
};

// Each records its steps and returns its output.

Buffer five_elementwise(const Bench& b) {
  Buffer in = b.floats(b.n);
  for (const std::string name : {"scale", "shift", "square", "root", "limit"}) {
    const Buffer out =
        name == "limit" ? b.graph.device().allocate<float>(b.n) : b.graph.temporary<float>(b.n);
    b.graph.launch(b.program.kernel(name), {.global = {b.n}}, out, in,
                   name == "limit" ? 0.9F : 0.6F, b.n);
    in = out;
  }
  return in;
}

Buffer sharpen_bytes(const Bench& b) {
  const Buffer linear = b.graph.temporary<float>(b.n);
  const Buffer sharp = b.graph.temporary<float>(b.n);
  Buffer out = b.graph.device().allocate<std::uint8_t>(b.n);
  const Range image{.global = {b.w, b.h}};
  b.graph.launch(b.program.kernel("to_linear"), image, linear,
                 b.random_values<std::uint8_t>(b.n, 1), b.w, b.h);
  b.graph.launch(b.program.kernel("sharpen"), image, sharp, linear, b.w, b.h);
  b.graph.launch(b.program.kernel("to_bytes"), {.global = {b.n}}, out, sharp, b.n);
  return out;
}

Buffer sum_of_squared_errors(const Bench& b) {
  const Buffer errors = b.graph.temporary<float>(b.n);
  Buffer out = b.graph.device().allocate<float>(1);
  b.graph.launch(b.program.kernel("squared_error"), {.global = {b.w, b.h}}, errors, b.floats(b.n),
                 b.floats(b.n), b.w);
  b.graph.run("reduce", {out, errors});
  return out;
}

Buffer spectrogram(const Bench& b) {
  const std::uint64_t length = 1024;
  const std::uint64_t lines = b.n / length;
  const std::uint64_t count = lines * length;
  const Buffer signal = b.graph.temporary(GANTRY_DTYPE_COMPLEX64, count);
  const Buffer spectrum = b.graph.temporary(GANTRY_DTYPE_COMPLEX64, count);
  Buffer out = b.graph.device().allocate<float>(count);
  b.graph.launch(b.program.kernel("window"), {.global = {length, lines}}, signal,
                 b.random_values<std::int16_t>(2 * count, 100), b.floats(length));
  b.graph.run("fft", {{spectrum, {lines, length}}, {signal, {lines, length}}});
  b.graph.launch(b.program.kernel("power"), {.global = {count}}, out, spectrum);
  return out;
}

// A vendor's FFT may serve the unfused chain, so floats need only be close to the largest of them.
bool agree(const Buffer& fused, const Buffer& unfused) {
  if (fused.dtype() == GANTRY_DTYPE_UINT8)
    return fused.read<std::uint8_t>() == unfused.read<std::uint8_t>();
  const std::vector<float> expected = unfused.read<float>();
  const float tolerance = std::ranges::max(expected) * 1e-5F;
  return std::ranges::equal(fused.read<float>(), expected,
                            [&](float a, float b) { return std::abs(a - b) <= tolerance; });
}

void compare(const Program& program, const Device& device, const char* name,
             Buffer (*chain)(const Bench&), std::uint64_t w, std::uint64_t h) {
  const Stream stream = device.stream();
  const Bench unfused{Graph(device, {.fuse = false}), program, w, h};
  const Bench fused{Graph(device), program, w, h};
  const Buffer expected = chain(unfused);
  const Buffer actual = chain(fused);
  const auto replay = [&](const Bench& bench) -> Task {
    return [&] { stream.replay(bench.graph).wait(); };
  };
  replay(unfused)();
  const double first_run = seconds_of(replay(fused));
  if (!agree(actual, expected))
    throw std::runtime_error(fmt::format("{}: the results differ", name));
  const Measurements times = time_in_turns({replay(unfused), replay(fused)}, 0.1);
  fmt::print("  {:24}{:>12}{:>6} -> {}{:12.1f}{:12.1f}{:8.2f}x{:14.0f}\n", name,
             fmt::format("{}x{}", w, h), unfused.graph.summary().command_count,
             fused.graph.summary().command_count, times[0].seconds * 1e6, times[1].seconds * 1e6,
             times[0].seconds / times[1].seconds, first_run * 1e3);
  std::fflush(stdout);
}

void report(const Device& device) {
  const Program program =
      device.build_file(program_folder() + "../share/gantry/bench/fusion/chains.cl");
  fmt::print("{} ({})\n  {:24}{:>12}{:>11}{:>12}{:>12}{:>9}{:>14}\n", device.backend(),
             device.name(), "chain", "size", "commands", "unfused us", "fused us", "speed",
             "first run ms");
  for (const auto& [w, h] : {std::pair(8000, 4100), std::pair(250, 130)}) {
    compare(program, device, "five elementwise", five_elementwise, w, h);
    compare(program, device, "sharpen bytes", sharpen_bytes, w, h);
    compare(program, device, "sum of squared errors", sum_of_squared_errors, w, h);
    compare(program, device, "spectrogram", spectrogram, w, h);
  }
}

}  // namespace
}  // namespace gantry::bench

int main(int count, char** words) {
  return gantry::bench::report_on_each_backend(count, words, gantry::bench::report);
}
