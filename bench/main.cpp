// gantry-bench-kernels: times the same kernel sources on Gantry and on its peers.
#include <fmt/core.h>

#include <fstream>
#include <stdexcept>
#include <utility>

#include "options.hpp"

namespace gantry::bench {
namespace {

// A device that does not open is a failure, but the others are still timed.
Plan open_devices(const Options& options, Report& report) {
  // A driver may work on the waiting thread as well as on its own, so all get the same cores too.
  if (options.threads != 0) keep_to_cores(options.threads);
  configure_opencl_drivers(options.threads);
  Plan plan = options.plan;
  const auto open = [&](const std::string& name, const Task& task) {
    try {
      task();
    } catch (const std::exception& error) {
      report.fail(fmt::format("{} did not open: {}", name, error.what()));
    }
  };
  for (const std::string& backend : std::exchange(plan.backends, {})) {
    open(backend, [&] {
      plan.runners.push_back(gantry_runner(backend, options.threads));
      plan.backends.push_back(backend);
    });
  }
  if (plan.backends.empty()) throw std::runtime_error("there is no backend to time");
  if (options.without_peers) return plan;
  open("a peer", [&] {
    const Runners peers = plan.is_gpu ? Runners{cuda_twin_runner()} : opencl_runners();
    plan.runners.insert(plan.runners.end(), peers.begin(), peers.end());
  });
  return plan;
}

void run_benchmarks(const Options& options, Report& report) {
  const Plan plan = open_devices(options, report);
  for (const auto& runner : plan.runners) report.add_device(runner->info());
  const auto add = [&](const std::string& table, const Task& task) {
    try {
      if (options.tables.contains(table)) task();
    } catch (const std::exception& error) {
      report.fail(fmt::format("the {} table failed: {}", table, error.what()));
    }
  };
  std::vector<Case> cases;
  add("kernels", [&] {
    cases = add_kernels(plan, report);
    add_summary(plan, cases, report);
  });
  add("streaming", [&] { add_streaming(plan, cases, report); });
  add("transfers", [&] { add_transfers(plan, report); });
  add("latency", [&] { add_latency(plan, report); });
  add("startup", [&] { add_startup(plan, report); });
  // This comes last, because OpenMP's threads spin for long.
  add("scaling", [&] { add_scaling(plan, report); });
}

void compile_twins(const Options& options, Report& report) {
  int compiled = 0;
  for (const Benchmark& benchmark : options.plan.benchmarks) {
    try {
      compile_cuda_twin({benchmark, options.plan.method.size_t_ids}, options.twin_capability);
      ++compiled;
    } catch (const std::exception& error) {
      report.fail(fmt::format("{}: {}", benchmark.name, error.what()));
    }
  }
  fmt::print("{} of {} twins compiled\n", compiled, options.plan.benchmarks.size());
}

int run(const Options& options) {
  // It is opened first, so that a bad path does not cost a whole run.
  std::ofstream json;
  const auto check_file = [&] {
    if (!json) throw std::runtime_error("cannot write " + options.json_file);
  };
  if (!options.json_file.empty()) json.open(options.json_file);
  check_file();
  Report report;
  (options.twin_capability != 0 ? compile_twins : run_benchmarks)(options, report);
  if (json.is_open()) json << report.json() << '\n' << std::flush;
  check_file();
  return report.has_failures() ? 1 : 0;
}

}  // namespace
}  // namespace gantry::bench

int main(int argc, char** argv) try {
  gantry::bench::Options options;
  const std::optional<int> status = gantry::bench::parse_options(argc, argv, options);
  return status ? *status : gantry::bench::run(options);
} catch (const std::exception& error) {
  fmt::print(stderr, "gantry-bench-kernels: {}\n", error.what());
  return 1;
}
