// The times of kernels, and of a launch that has almost nothing to do.
#include <algorithm>
#include <iterator>
#include <utility>

#include "tables.hpp"

namespace gantry::bench {
namespace {

constexpr double kMicroseconds = 1e6;

std::vector<bool> launches_of(const Benchmark& benchmark, std::vector<bool> with_local) {
  if (benchmark.trait == Trait::NeedsLocalSize) std::erase(with_local, false);
  return with_local;
}

}  // namespace

std::vector<Benchmark> open_benchmarks() {
  std::vector<Benchmark> all;
  for (const auto& list : {elementwise_benchmarks(), numeric_benchmarks(), irregular_benchmarks(),
                           grid_benchmarks(), group_benchmarks()}) {
    all.insert(all.end(), list.begin(), list.end());
  }
  return all;
}

std::vector<Case> measure_cases(const Plan& plan, const std::function<void(const Case&)>& done) {
  std::vector<Case> cases;
  KernelTimer timer(plan.runners, plan.method);
  // Otherwise the first kernel's build time would include the start of each compiler.
  timer.build(latency_benchmark());
  for (const Benchmark& benchmark : plan.benchmarks) {
    const std::vector<bool> launches = launches_of(benchmark, plan.with_local);
    if (launches.empty()) continue;
    timer.build(benchmark);
    for (const Size size : plan.sizes) {
      const Workload workload = benchmark.make(size);
      timer.load(workload);
      const std::string name = benchmark.name + by_size(size, " small", " large", " huge");
      const bool only_streams = benchmark.trait == Trait::Elementwise && size == Size::Huge;
      for (const bool with_local : launches) {
        cases.push_back({name + (with_local ? " local" : " auto"), size, with_local, only_streams,
                         workload.traffic(), timer.measure(with_local)});
        done(cases.back());
      }
    }
  }
  return cases;
}

std::vector<Case> add_kernels(const Plan& plan, Report& report) {
  const std::vector<std::string> labels = labels_of(plan.runners);
  std::vector<std::string> columns = labels;
  for (std::size_t i = 1; i < labels.size(); ++i) columns.push_back(labels[i] + "/" + labels[0]);
  report.begin_table("kernels", "Kernels: microseconds, then ratios of those", columns);
  return measure_cases(plan, [&](const Case& measured) {
    const Measurements& times = measured.measurements;
    std::vector<double> figures;
    for (const Measurement& time : times) figures.push_back(time.seconds * kMicroseconds);
    for (std::size_t i = 1; i < times.size(); ++i) figures.push_back(figures[i] / figures[0]);
    report.note_failures(measured.name, times);
    report.add_row(measured.name, figures);
  });
}

Runners Plan::with_raw_apis() const {
  Runners all = runners;
  if (is_gpu && runners.size() > backends.size()) {
    std::ranges::copy(opencl_runners(), std::back_inserter(all));
  }
  return all;
}

void add_latency(const Plan& plan, Report& report) {
  const Runners runners = plan.with_raw_apis();
  report.begin_table("latency", "A launch of saxpy on 256 elements: microseconds",
                     labels_of(runners));
  for (const auto& [name, launches] : {std::pair{"and a wait", 1}, {"back to back", 1000}}) {
    KernelTimer timer(runners, {.seconds = plan.method.seconds, .launches = launches});
    report.add_row(name, timer.measure_once(latency_benchmark(), Size::Small),
                   [](double seconds) { return seconds * kMicroseconds; });
  }
}

}  // namespace gantry::bench
