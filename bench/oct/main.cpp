// gantry-bench-oct: the example's job against hand-written code around cuFFT or FFTW.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <cstdio>

#include "versions.hpp"

namespace gantry::bench::oct {
namespace {

using Frame = std::pair<std::uint64_t, std::uint64_t>;  // Lines, and samples in each.

// Checks one frame. The task then runs `repeats` of them for each wait.
Task checked(const Chain& chain, const Version& version, int repeats) {
  version.queue();
  version.stream.wait();
  chain.check(version.image.read<float>());
  return [version, repeats] {
    for (int i = 0; i < repeats; ++i) version.queue();
    version.stream.wait();
  };
}

// The hand-written version runs on the first of the devices.
void compare(const Frame& frame, const std::vector<Device>& devices, bool is_short_only,
             double seconds) {
  const auto [lines, length] = frame;
  const Chain short_chain(lines, length, /*is_full=*/false);
  const Chain full_chain(lines, length, /*is_full=*/true);
  const int repeats =
      static_cast<int>(std::clamp<std::uint64_t>((1 << 25) / (lines * length), 4, 40));

  std::vector<Task> tasks{checked(short_chain, by_hand(short_chain, devices.front()), repeats)};
  for (const Device& device : devices) {
    tasks.push_back(checked(short_chain, example_job(short_chain, device, true), repeats));
    if (is_short_only) continue;
    tasks.push_back(checked(short_chain, example_job(short_chain, device, false), repeats));
    tasks.push_back(checked(full_chain, example_job(full_chain, device, true), repeats));
  }

  std::vector<double> times;
  for (const Measurement& measured : time_in_turns(tasks, seconds)) {
    if (!measured.failure.empty()) throw std::runtime_error(measured.failure);
    times.push_back(measured.seconds * 1e6 / repeats);
  }
  auto next = times.begin() + 1;
  for (const Device& device : devices) {
    const double job = *next++;
    const std::string rest =
        is_short_only ? "- | -" : fmt::format("{:.1f} | {:.1f}", next[0], next[1]);
    if (!is_short_only) next += 2;
    fmt::print("| {} x {} | {} | {:.1f} | {:.1f} | {:.2f}x | {} |\n", lines, length,
               device.backend(), times.front(), job, times.front() / job, rest);
  }
  std::fflush(stdout);
}

int run(int argc, char** argv) {
  std::vector<std::string> backends;
  std::vector<Frame> frames;
  bool is_gpu = false;
  bool is_short_only = false;
  double seconds = 0.3;
  CLI::App app("Times the OCT example against hand-written code, and checks every result.");
  app.add_flag("--gpu", is_gpu, "Compare cuda, vulkan and opencl with cuFFT, not cpu with FFTW");
  app.add_option("-b,--backend", backends, "A backend string; the first is of cpu or cuda");
  app.add_option("--frame", frames, "Lines, and samples in each: a multiple of 16");
  app.add_flag("--short", is_short_only, "Leave out the unfused job and the full chain");
  app.add_option("--seconds", seconds, "How long to repeat for each figure");
  CLI11_PARSE(app, argc, argv);

  if (backends.empty()) {
    backends = is_gpu ? std::vector<std::string>{"cuda", "vulkan", "opencl"}
                      : std::vector<std::string>{"cpu"};
  }
  if (frames.empty()) {
    const std::uint64_t lines = is_gpu ? 65536 : 8192;
    frames = {{lines, 2048}, {lines, 1664}, {lines, 512}, {lines / 2, 4096}, {512, 1024}};
  }
  const Runtime runtime;
  std::vector<Device> devices;
  for (const std::string& backend : backends) {
    fmt::print("{}: {}\n", backend, devices.emplace_back(runtime.device(backend)).name());
  }
  fmt::print(
      "\n| Frame | Backend | By hand, µs | The job, µs | Speed-up | Unfused, µs | Full chain, µs "
      "|\n"
      "|---|---|--:|--:|--:|--:|--:|\n");
  for (const Frame& frame : frames) compare(frame, devices, is_short_only, seconds);
  return 0;
}

}  // namespace
}  // namespace gantry::bench::oct

int main(int argc, char** argv) try {
  return gantry::bench::oct::run(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
