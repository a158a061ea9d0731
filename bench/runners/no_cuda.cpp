// Stands in for cuda.cpp and nvrtc.cpp in a build that has no CUDA toolkit.
#include <stdexcept>

#include "runner.hpp"

namespace gantry::bench {
namespace {

constexpr const char* kNoToolkit = "the benchmarks were built without a CUDA toolkit";

}  // namespace

std::shared_ptr<Runner> cuda_twin_runner() { throw std::runtime_error(kNoToolkit); }

std::string compile_cuda_twin(const Source& /*source*/, int /*capability*/) {
  throw std::runtime_error(kNoToolkit);
}

}  // namespace gantry::bench
