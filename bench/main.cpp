// gantry-bench-kernels: times the same kernel sources on Gantry and on every OpenCL platform.
#include <sched.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <system_error>

#include "table.hpp"

namespace gantry::bench {
namespace {

struct Options {
  std::vector<std::string> kernels;
  std::vector<std::string> backends{"cpu"};
  unsigned threads = 0;
  double seconds = 0.3;
  bool without_peers = false;
};

std::vector<Benchmark> all_benchmarks() {
  std::vector<Benchmark> all;
  for (const auto& list : {numeric_benchmarks(), grid_benchmarks(), group_benchmarks()}) {
    all.insert(all.end(), list.begin(), list.end());
  }
  return all;
}

void declare_options(CLI::App& app, Options& options) {
  std::vector<std::string> names;
  for (const Benchmark& benchmark : all_benchmarks()) names.push_back(benchmark.name);
  app.add_option("kernel", options.kernels, "Kernels to time (default: all)")
      ->check(CLI::IsMember(names));
  app.add_option("--backend", options.backends, "A Gantry backend string; may be repeated")
      ->allow_extra_args(false)
      ->capture_default_str();
  app.add_option("--threads", options.threads, "Threads for every CPU device (default: all cores)");
  app.add_option("--seconds", options.seconds, "Time to spend on each kernel on each device")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_flag("--no-peers", options.without_peers, "Leave out the OpenCL platforms");
}

// A driver may work on the waiting thread as well as on its own, so all get the same cores too.
void keep_to_cores(unsigned count) {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) {
    throw std::system_error(errno, std::generic_category(), "sched_getaffinity");
  }
  for (int core = CPU_SETSIZE - 1; static_cast<unsigned>(CPU_COUNT(&cores)) > count; --core) {
    CPU_CLR(core, &cores);
  }
  if (sched_setaffinity(0, sizeof cores, &cores) != 0) {
    throw std::system_error(errno, std::generic_category(), "sched_setaffinity");
  }
}

Runners open_runners(const Options& options) {
  if (options.threads != 0) keep_to_cores(options.threads);
  // The peers come first, since they change the environment, which is safe only with no threads.
  Runners runners = options.without_peers ? Runners{} : opencl_runners(options.threads);
  for (std::size_t i = 0; i < options.backends.size(); ++i) {
    runners.insert(runners.begin() + i, gantry_runner(options.backends[i], options.threads));
  }
  return runners;
}

int run_benchmarks(const Options& options) {
  const Runners runners = open_runners(options);
  // This comes first, so that no kernel's build time includes the start of a compiler.
  const auto latency = measure(latency_benchmark(), runners, options.seconds);
  Table table(runners);
  for (const Benchmark& benchmark : all_benchmarks()) {
    if (!options.kernels.empty() && std::ranges::count(options.kernels, benchmark.name) == 0)
      continue;
    table.add_kernel(benchmark.name, measure(benchmark, runners, options.seconds));
  }
  table.print_means();
  table.add_latency(latency);
  return table.has_failures() ? 1 : 0;
}

}  // namespace
}  // namespace gantry::bench

int main(int argc, char** argv) try {
  CLI::App app("Times the same kernels on Gantry and on every installed OpenCL platform.");
  gantry::bench::Options options;
  gantry::bench::declare_options(app, options);
  CLI11_PARSE(app, argc, argv);
  return gantry::bench::run_benchmarks(options);
} catch (const std::exception& error) {
  std::fprintf(stderr, "gantry-bench-kernels: %s\n", error.what());
  return 1;
}
