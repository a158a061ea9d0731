// Runs workloads on an OpenCL driver, with nothing of Gantry in between.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <cstdlib>
#include <stdexcept>

#include "runner.hpp"

namespace gantry::bench {
namespace {

cl::NDRange to_ndrange(const std::vector<std::size_t>& sizes) {
  switch (sizes.size()) {
    case 0: return cl::NullRange;
    case 1: return {sizes[0]};
    case 2: return {sizes[0], sizes[1]};
    default: return {sizes[0], sizes[1], sizes[2]};
  }
}

class OpenClInstance : public Instance {
 public:
  OpenClInstance(const cl::Context& context, const Workload& workload)
      : context_(context), queue_(context), workload_(workload) {
    for (const Argument& argument : workload.arguments) {
      cl::Buffer& buffer = buffers_.emplace_back();
      if (argument.kind != Argument::Kind::Buffer) continue;
      buffer = cl::Buffer(context, CL_MEM_READ_WRITE, argument.bytes.size());
      queue_.enqueueWriteBuffer(buffer, CL_TRUE, 0, argument.bytes.size(), argument.bytes.data());
    }
  }

  void build(const std::string& source, const std::string& kernel) override {
    const cl::Program program(context_, source);
    try {
      program.build();
    } catch (const cl::BuildError& error) {
      throw std::runtime_error("the build failed: " + error.getBuildLog().at(0).second);
    }
    kernel_ = cl::Kernel(program, kernel.c_str());
    for (cl_uint i = 0; i < buffers_.size(); ++i) {
      const Bytes& bytes = workload_.arguments[i].bytes;
      switch (workload_.arguments[i].kind) {
        case Argument::Kind::Buffer: kernel_.setArg(i, buffers_[i]); break;
        case Argument::Kind::Local: kernel_.setArg(i, cl::Local(bytes.size())); break;
        case Argument::Kind::Value: kernel_.setArg(i, bytes.size(), bytes.data()); break;
      }
    }
  }

  void run() override {
    queue_.enqueueNDRangeKernel(kernel_, cl::NullRange, to_ndrange(workload_.global),
                                to_ndrange(workload_.local));
    queue_.finish();
  }

  Bytes read(std::size_t argument) override {
    Bytes bytes(workload_.arguments[argument].bytes.size());
    queue_.enqueueReadBuffer(buffers_[argument], CL_TRUE, 0, bytes.size(), bytes.data());
    return bytes;
  }

 private:
  cl::Context context_;
  cl::CommandQueue queue_;
  const Workload& workload_;
  std::vector<cl::Buffer> buffers_;  // One for each argument; null where that is no buffer.
  cl::Kernel kernel_;
};

class OpenClRunner : public Runner {
 public:
  OpenClRunner(cl::Platform platform, const cl::Device& device)
      : platform_(std::move(platform)), device_(device), context_(device) {}

  RunnerInfo info() const override {
    return {platform_.getInfo<CL_PLATFORM_ICD_SUFFIX_KHR>(),
            device_.getInfo<CL_DEVICE_NAME>() + ", driver " + device_.getInfo<CL_DRIVER_VERSION>(),
            device_.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()};
  }

  std::unique_ptr<Instance> upload(const Workload& workload) override {
    return std::make_unique<OpenClInstance>(context_, workload);
  }

 private:
  cl::Platform platform_;
  cl::Device device_;
  cl::Context context_;
};

// Drivers read these when they load. Caches are off, so that a build time is that of a build.
void configure_drivers(unsigned threads) {
  setenv("POCL_KERNEL_CACHE", "0", 1);
  setenv("CUDA_CACHE_DISABLE", "1", 1);
  if (threads == 0) return;
  for (const char* name :
       {"POCL_CPU_MAX_CU_COUNT", "POCL_MAX_PTHREAD_COUNT", "DPCPP_CPU_NUM_CUS"}) {
    setenv(name, std::to_string(threads).c_str(), 1);
  }
}

}  // namespace

Runners opencl_runners(unsigned threads) {
  configure_drivers(threads);
  Runners runners;
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) == CL_PLATFORM_NOT_FOUND_KHR) return runners;
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    if (!devices.empty()) runners.push_back(std::make_unique<OpenClRunner>(platform, devices[0]));
  }
  return runners;
}

}  // namespace gantry::bench
