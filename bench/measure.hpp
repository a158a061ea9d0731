// Times one benchmark on every runner.
#pragma once

#include <string>
#include <vector>

#include "runner.hpp"

namespace gantry::bench {

struct Measurement {
  double run_seconds = 0;    // The median, from enqueue to completion.
  double build_seconds = 0;  // From source to first result, less one run.
  std::string failure;       // If not empty, the times mean nothing.
};

// One measurement for each runner, which gets about `seconds` to repeat the kernel.
std::vector<Measurement> measure(const Benchmark& benchmark, const Runners& runners,
                                 double seconds);

}  // namespace gantry::bench
