// A runner is one implementation of OpenCL C on one device. All failures are exceptions.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "workload.hpp"

namespace gantry::bench {

// A workload whose buffers are on the device.
class Instance {
 public:
  virtual ~Instance() = default;

  // Compiles the kernel and gives it its arguments.
  virtual void build(const std::string& source, const std::string& kernel) = 0;
  // Launches the kernel and waits for it.
  virtual void run() = 0;
  virtual Bytes read(std::size_t argument) = 0;
};

struct RunnerInfo {
  std::string label;  // Short: it heads a column.
  std::string device;
  unsigned compute_units = 0;
};

class Runner {
 public:
  virtual ~Runner() = default;

  virtual RunnerInfo info() const = 0;
  // The runner and the workload must outlive the result.
  virtual std::unique_ptr<Instance> upload(const Workload& workload) = 0;
};

using Runners = std::vector<std::unique_ptr<Runner>>;

// In both, `threads` limits a device that is the processor; 0 leaves it its default.
std::unique_ptr<Runner> gantry_runner(const std::string& backend, unsigned threads);
// One for each installed OpenCL platform, on its first device. Changes the environment.
Runners opencl_runners(unsigned threads);

}  // namespace gantry::bench
