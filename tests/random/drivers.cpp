#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <algorithm>
#include <stdexcept>

#include "runner.hpp"

namespace gantry::random {
namespace {

constexpr const char* kUnoptimised = " -cl-opt-disable";

cl::NDRange range_of(const std::array<std::size_t, 3>& sizes) {
  return {sizes[0], sizes[1], sizes[2]};
}

Words run_on_driver(const cl::Context& context, const std::string& options,
                    const RandomProgram& random) {
  const cl::Program program(context, random.source);
  try {
    program.build(options.c_str());
  } catch (const cl::BuildError& error) {
    throw std::runtime_error(error.getBuildLog().at(0).second);
  }
  cl::CommandQueue queue(context);
  const Launch& launch = random.launch;
  const cl::Buffer output(queue, random.output.begin(), random.output.end(), false);
  const cl::Buffer input(queue, launch.input.begin(), launch.input.end(), true);
  cl::KernelFunctor<cl::Buffer, cl::Buffer, cl_uint>(program, kEntryPoint)(
      {queue, range_of(launch.offset), range_of(launch.global), range_of(launch.local)}, output,
      input, launch.n);
  Words words(random.output.size());
  cl::copy(queue, output, words.begin(), words.end());
  return words;
}

}  // namespace

std::vector<Runner> driver_runners() {
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) == CL_PLATFORM_NOT_FOUND_KHR) return {};
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<Runner> runners;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    if (devices.empty()) continue;
    const cl::Context context(devices[0]);
    for (const std::string option : {"", kUnoptimised}) {
      runners.push_back({platform.getInfo<CL_PLATFORM_NAME>() + option, Role::Driver,
                         std::bind_front(run_on_driver, context, "-w -cl-std=CL1.2" + option)});
    }
  }
  std::ranges::stable_partition(
      runners, [](const Runner& runner) { return !runner.name.ends_with(kUnoptimised); });
  return runners;
}

}  // namespace gantry::random
