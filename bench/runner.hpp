// A runner is one implementation of kernels on one device. All failures are exceptions.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "source.hpp"
#include "workload.hpp"

namespace gantry::bench {

// A compiled kernel, with the buffers of one workload at a time. Every call waits for its work.
// Buffers go by their place among the arguments.
class Instance {
 public:
  virtual ~Instance() = default;

  // Allocates the buffers, with no contents, and sets the arguments. `workload` is kept in use.
  virtual void load(const Workload& workload) = 0;
  virtual void write(std::size_t buffer, std::span<const std::byte> bytes) = 0;
  virtual void read(std::size_t buffer, std::span<std::byte> bytes) = 0;
  virtual void copy(std::size_t to, std::size_t from, int times) = 0;

  virtual void set_shape(bool with_local) = 0;
  // Launches back to back, and waits once.
  virtual void run(int times) = 0;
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
  // The runner must outlive the result.
  virtual std::unique_ptr<Instance> build(const Source& source) = 0;
};

using Runners = std::vector<std::shared_ptr<Runner>>;

// `threads` limits a device that is the processor; 0 leaves it its default.
std::shared_ptr<Runner> gantry_runner(const std::string& backend, unsigned threads,
                                      bool use_cache = false);

// Limits the threads of OpenCL drivers that load later, and turns off their caches, so that a build
// time is that of a build. It changes the environment, which is safe only with no other threads.
void configure_opencl_drivers(unsigned threads);
// One for each installed OpenCL platform, on its first device.
Runners opencl_runners();

// Runs each kernel's CUDA twin on the first GPU.
std::shared_ptr<Runner> cuda_twin_runner();
// The twin's machine code for a capability such as 90. It needs no GPU.
std::string compile_cuda_twin(const Source& source, int capability);

}  // namespace gantry::bench
