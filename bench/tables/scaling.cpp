// How much faster compute-bound work is on all cores than on one.
#include "tables.hpp"

namespace gantry::bench {
namespace {

// Chains of arithmetic, with almost no memory traffic.
void openmp_loop(const Array<float>& results, int threads) {
  const int count = results.size();
#pragma omp parallel for num_threads(threads) schedule(dynamic, 64)
  for (int i = 0; i < count; ++i) {
    float x = static_cast<float>(i) / static_cast<float>(count);
    for (int step = 0; step < 256; ++step) x = 3.9f * x * (1 - x);
    results[i] = x;
  }
}

void add_speed_up(const std::string& name, const Measurements& times, Report& report) {
  report.note_failures(name, times);
  const double one = times[0].seconds, all = times[1].seconds;
  report.add_row(name, {one * 1e3, all * 1e3, one / all});
}

}  // namespace

void add_scaling(const Plan& plan, Report& report) {
  const int cores = static_cast<int>(core_count());
  report.begin_table("scaling", "Scaling: milliseconds, then their ratio",
                     {"1 thread", std::to_string(cores) + " threads", "speed-up"});
  KernelTimer timer({gantry_runner(plan.backends[0], 1), plan.runners[0]}, plan.method);
  for (const Benchmark& benchmark : open_benchmarks()) {
    if (benchmark.name != "mandelbrot" && benchmark.name != "nbody" && benchmark.name != "matmul")
      continue;
    add_speed_up(benchmark.name + " huge local", timer.measure_once(benchmark, Size::Huge), report);
  }
  const auto results = zeros<float>(1 << 16);
  add_speed_up(
      "OpenMP loop",
      time_in_turns({[&] { openmp_loop(results, 1); }, [&] { openmp_loop(results, cores); }},
                    plan.method.seconds),
      report);
}

}  // namespace gantry::bench
