// gantry-bench-growth: time and peak memory at a usual count of each subject, and at ten times
// that, on the device that GANTRY_BACKEND names. Prints Markdown.
#include <fmt/core.h>
#include <malloc.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <fstream>
#include <stdexcept>
#include <system_error>
#include <vector>

#include "gantry/runtime.hpp"
#include "subjects.hpp"
#include "temporary_folder.hpp"

namespace gantry::bench {
namespace {

struct Cost {
  double seconds = 0;
  double mebibytes = 0;
};

double peak_mebibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

// Otherwise what was freed before would hide what is taken next.
void forget_peak() {
  malloc_trim(0);
  if (!(std::ofstream("/proc/self/clear_refs") << "5" << std::flush)) {
    throw std::runtime_error("cannot reset the peak through /proc/self/clear_refs");
  }
}

// A run with a count of 1 first pays for all that does not grow, such as starting the compilers.
Cost cost_of(const Subject& subject, int count) {
  const Device device = Runtime(Config::from_yaml("cache: false")).device();
  const TemporaryFolder for_one, for_all;
  subject.prepare(device, for_one.path(), 1)();
  const Task task = subject.prepare(device, for_all.path(), count);
  forget_peak();
  const double before = peak_mebibytes();
  const double seconds = seconds_of(task);
  return {seconds, peak_mebibytes() - before};
}

// A process never unloads a plugin.
Cost cost_in_new_process(const Subject& subject, int count) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  Cost cost;
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (child == 0) {
    try {
      cost = cost_of(subject, count);
      _exit(write(ends[1], &cost, sizeof cost) == sizeof cost ? 0 : 1);
    } catch (const std::exception& error) {
      fmt::print(stderr, "{}\n", error.what());
      _exit(1);
    }
  }
  close(ends[1]);
  const bool has_cost = read(ends[0], &cost, sizeof cost) == sizeof cost;
  close(ends[0]);
  waitpid(child, nullptr, 0);
  if (!has_cost) throw std::runtime_error(fmt::format("{} failed at {}", subject.name, count));
  return cost;
}

Cost median_cost(const Subject& subject, int count) {
  constexpr int kRuns = 3;
  std::vector<double> seconds, mebibytes;
  for (int run = 0; run < kRuns; ++run) {
    const Cost cost = cost_in_new_process(subject, count);
    seconds.push_back(cost.seconds);
    mebibytes.push_back(cost.mebibytes);
  }
  return {median_of(seconds), median_of(mebibytes)};
}

void print_growth() {
  fmt::print(
      "| Of | Count | Time, ms | At ten times | Ratio | Memory, MiB | At ten times | Ratio |\n"
      "|---|--:|--:|--:|--:|--:|--:|--:|\n");
  for (const Subject& subject : growth_subjects()) {
    const Cost usual = median_cost(subject, subject.usual_count);
    const Cost many = median_cost(subject, 10 * subject.usual_count);
    fmt::print("| {} | {} | {:.1f} | {:.1f} | {:.1f} | {:.1f} | {:.1f} | {:.1f} |\n", subject.name,
               subject.usual_count, usual.seconds * 1e3, many.seconds * 1e3,
               many.seconds / usual.seconds, usual.mebibytes, many.mebibytes,
               many.mebibytes / usual.mebibytes);
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace gantry::bench

int main() try {
  gantry::bench::print_growth();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "gantry-bench-growth: %s\n", error.what());
  return 1;
}
