// gantry-bench-first-result [BACKEND]: the child process whose start gantry-bench-kernels times.
// It runs one small kernel on the backend, or else on the first OpenCL platform, and writes a line
// as soon as it has read the result.
#include <cstdio>
#include <stdexcept>

#include "runner.hpp"

namespace gantry::bench {
namespace {

void run_once(Runner& runner) {
  const Benchmark benchmark = latency_benchmark();
  const Workload workload = benchmark.make(Size::Small);
  const auto instance = runner.build({benchmark, false});
  instance->load(workload);
  for (const std::size_t buffer : {0, 1}) instance->write(buffer, workload.arguments[buffer].bytes);
  instance->set_shape(/*with_local=*/true);
  instance->run(1);
  std::vector<std::byte> result(workload.arguments[0].bytes.size());
  instance->read(0, result);
  std::puts("");
  std::fflush(stdout);
  const std::string fault = workload.arguments[0].check(result.data());
  if (!fault.empty()) throw std::runtime_error(fault);
}

}  // namespace
}  // namespace gantry::bench

int main(int argc, char** argv) try {
  using namespace gantry::bench;
  const Runners runners =
      argc > 1 ? Runners{gantry_runner(argv[1], 0, /*use_cache=*/true)} : opencl_runners();
  if (runners.empty()) throw std::runtime_error("there is no OpenCL device");
  run_once(*runners[0]);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "gantry-bench-first-result: %s\n", error.what());
  return 1;
}
