// Times work, and checks and times kernels on several runners.
#pragma once

#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "runner.hpp"

namespace gantry::bench {

inline constexpr double kNoFigure = std::numeric_limits<double>::quiet_NaN();

struct Measurement {
  double seconds = kNoFigure;
  std::string failure;  // If not empty, there is no figure.
  // From source to first result, less one run. Only a kernel's first measurement has it.
  double build_seconds = kNoFigure;
};

using Measurements = std::vector<Measurement>;
using Task = std::function<void()>;

double seconds_of(const Task& task);
double median_of(std::vector<double> samples);

// The median time of each task, which gets about `seconds` to repeat. One that throws has failed.
Measurements time_in_turns(const std::vector<Task>& tasks, double seconds);

struct Method {
  double seconds = 0.06;  // For each case on each runner.
  int launches = 1;       // Back to back, for each wait.
  bool size_t_ids = false;
  // Runners build, upload and check at the same time, which is quicker but gives no build times.
  bool prepare_together = false;
};

// Builds a kernel once on each runner, then times it on any number of workloads.
class KernelTimer {
 public:
  KernelTimer(const Runners& runners, const Method& method);
  ~KernelTimer();

  void build(const Benchmark& benchmark);
  // `workload` must outlive its measurements.
  void load(const Workload& workload);
  // For each runner: checks the results of one launch, then finds the time of a launch.
  Measurements measure(bool with_local);
  // All of those, with a local size.
  Measurements measure_once(const Benchmark& benchmark, Size size);

 private:
  class Trial;

  void prepare_each(const std::function<void(Trial&)>& step);

  Method method_;
  std::vector<Trial> trials_;
};

}  // namespace gantry::bench
