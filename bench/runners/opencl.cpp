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

cl::NDRange to_ndrange(const std::vector<int>& numbers) {
  const std::vector<std::size_t> sizes(numbers.begin(), numbers.end());
  switch (sizes.size()) {
    case 0: return cl::NullRange;
    case 1: return {sizes[0]};
    case 2: return {sizes[0], sizes[1]};
    default: return {sizes[0], sizes[1], sizes[2]};
  }
}

class OpenClInstance : public Instance {
 public:
  OpenClInstance(const cl::Context& context, const Source& source)
      : context_(context), queue_(context) {
    const cl::Program program(context_, source.opencl());
    try {
      program.build();
    } catch (const cl::BuildError& error) {
      throw std::runtime_error("the build failed: " + error.getBuildLog().at(0).second);
    }
    kernel_ = cl::Kernel(program, source.kernel().c_str());
  }

  void load(const Workload& workload) override {
    workload_ = &workload;
    buffers_.assign(workload.arguments.size(), {});
    for (cl_uint i = 0; i < buffers_.size(); ++i) {
      const std::span<const std::byte> bytes = workload.arguments[i].bytes;
      switch (workload.arguments[i].kind) {
        case Argument::Kind::Buffer:
          buffers_[i] = cl::Buffer(context_, CL_MEM_READ_WRITE, bytes.size());
          kernel_.setArg(i, buffers_[i]);
          break;
        case Argument::Kind::Local: kernel_.setArg(i, cl::Local(bytes.size())); break;
        case Argument::Kind::Value: kernel_.setArg(i, bytes.size(), bytes.data()); break;
      }
    }
  }

  void write(std::size_t buffer, std::span<const std::byte> bytes) override {
    queue_.enqueueWriteBuffer(buffers_[buffer], CL_FALSE, 0, bytes.size(), bytes.data());
    queue_.finish();
  }
  void read(std::size_t buffer, std::span<std::byte> bytes) override {
    queue_.enqueueReadBuffer(buffers_[buffer], CL_TRUE, 0, bytes.size(), bytes.data());
  }
  void copy(std::size_t to, std::size_t from, int times) override {
    const std::size_t size = workload_->arguments[from].bytes.size();
    for (int i = 0; i < times; ++i)
      queue_.enqueueCopyBuffer(buffers_[from], buffers_[to], 0, 0, size);
    queue_.finish();
  }

  void set_shape(bool with_local) override {
    const Shape shape = workload_->shape(with_local);
    global_ = to_ndrange(shape.global);
    local_ = to_ndrange(shape.local);
  }
  void run(int times) override {
    for (int i = 0; i < times; ++i)
      queue_.enqueueNDRangeKernel(kernel_, cl::NullRange, global_, local_);
    queue_.finish();
  }

 private:
  cl::Context context_;
  cl::CommandQueue queue_;
  cl::Kernel kernel_;
  const Workload* workload_ = nullptr;
  std::vector<cl::Buffer> buffers_;  // One for each argument; null where that is no buffer.
  cl::NDRange global_, local_;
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

  std::unique_ptr<Instance> build(const Source& source) override {
    return std::make_unique<OpenClInstance>(context_, source);
  }

 private:
  cl::Platform platform_;
  cl::Device device_;
  cl::Context context_;
};

}  // namespace

void configure_opencl_drivers(unsigned threads) {
  setenv("POCL_KERNEL_CACHE", "0", 1);
  setenv("CUDA_CACHE_DISABLE", "1", 1);
  if (threads == 0) return;
  for (const char* name :
       {"POCL_CPU_MAX_CU_COUNT", "POCL_MAX_PTHREAD_COUNT", "DPCPP_CPU_NUM_CUS"}) {
    setenv(name, std::to_string(threads).c_str(), 1);
  }
}

Runners opencl_runners() {
  Runners runners;
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) == CL_PLATFORM_NOT_FOUND_KHR) return runners;
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    if (!devices.empty()) runners.push_back(std::make_shared<OpenClRunner>(platform, devices[0]));
  }
  return runners;
}

}  // namespace gantry::bench
