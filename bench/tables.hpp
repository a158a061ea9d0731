// The tables that a run can add to its report. The files in tables/ define them.
#pragma once

#include <string>
#include <vector>

#include "report.hpp"

namespace gantry::bench {

struct Plan {
  // The runners and, on a GPU with peers, OpenCL's raw API. CUDA's is the twin.
  Runners with_raw_apis() const;

  bool is_gpu = false;
  std::vector<std::string> backends;  // Those of the first runners. The other runners are peers.
  Runners runners;
  std::vector<Benchmark> benchmarks;
  std::vector<Size> sizes;
  std::vector<bool> with_local;
  Method method;
};

// One kernel at one size, with or without a local size.
struct Case {
  std::string name;
  Size size;
  bool with_local;
  bool only_streams;
  double traffic;  // In bytes, if it only streams.
  Measurements measurements;
};

// Checks and times every case of the plan, and calls `done` for each.
std::vector<Case> measure_cases(const Plan& plan, const std::function<void(const Case&)>& done);

std::vector<Case> add_kernels(const Plan& plan, Report& report);
void add_summary(const Plan& plan, const std::vector<Case>& cases, Report& report);
// On a GPU, takes its cases from `measured` if they are there.
void add_streaming(const Plan& plan, const std::vector<Case>& measured, Report& report);
void add_transfers(const Plan& plan, Report& report);
void add_latency(const Plan& plan, Report& report);
void add_startup(const Plan& plan, Report& report);
void add_scaling(const Plan& plan, Report& report);

// Every benchmark that is not held out.
std::vector<Benchmark> open_benchmarks();

}  // namespace gantry::bench
