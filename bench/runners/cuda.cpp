// Runs each kernel's CUDA twin through the driver API, with nothing of Gantry in between.
#include <array>

#include "cuda_driver.hpp"
#include "runner.hpp"

namespace gantry::bench {
namespace {

// All work goes to the default stream. Each call makes the context current, as threads may differ.
class TwinInstance : public Instance {
 public:
  TwinInstance(const CudaDriver& driver, CUcontext context, const std::string& code,
               std::string kernel)
      : driver_(driver), context_(context), kernel_(std::move(kernel)) {
    enter();
    driver_.check(driver_.cuModuleLoadData(&module_, code.data()));
  }
  TwinInstance(const TwinInstance&) = delete;
  TwinInstance& operator=(const TwinInstance&) = delete;
  ~TwinInstance() override {
    driver_.cuCtxSetCurrent(context_);
    free_buffers();
    driver_.cuModuleUnload(module_);
  }

  // Local memory is no parameter in CUDA, but a size that goes with the launch.
  void load(const Workload& workload) override {
    enter();
    driver_.check(driver_.cuModuleGetFunction(&function_, module_, kernel_.c_str()));
    free_buffers();
    workload_ = &workload;
    buffers_.assign(workload.arguments.size(), 0);
    parameters_.clear();
    shared_bytes_ = 0;
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      const std::span<const std::byte> bytes = workload.arguments[i].bytes;
      switch (workload.arguments[i].kind) {
        case Argument::Kind::Buffer:
          driver_.check(driver_.cuMemAlloc(&buffers_[i], bytes.size()));
          parameters_.push_back(&buffers_[i]);
          break;
        case Argument::Kind::Local: shared_bytes_ += bytes.size(); break;
        case Argument::Kind::Value:
          parameters_.push_back(const_cast<std::byte*>(bytes.data()));
          break;
      }
    }
  }

  // From ordinary memory, the copy may return before the last bytes arrive.
  void write(std::size_t buffer, std::span<const std::byte> bytes) override {
    repeat(1, [&] { return driver_.cuMemcpyHtoD(buffers_[buffer], bytes.data(), bytes.size()); });
  }
  void read(std::size_t buffer, std::span<std::byte> bytes) override {
    repeat(1, [&] { return driver_.cuMemcpyDtoH(bytes.data(), buffers_[buffer], bytes.size()); });
  }
  void copy(std::size_t to, std::size_t from, int times) override {
    const std::size_t size = workload_->arguments[from].bytes.size();
    repeat(times, [&] { return driver_.cuMemcpyDtoD(buffers_[to], buffers_[from], size); });
  }

  // CUDA has no launch without a block size, so both get the workload's, which is a usual one.
  void set_shape(bool /*with_local*/) override {
    const Shape shape = workload_->shape(true);
    grid_ = block_ = {1, 1, 1};
    for (std::size_t axis = 0; axis < shape.global.size(); ++axis) {
      block_[axis] = shape.local[axis];
      grid_[axis] = shape.global[axis] / shape.local[axis];
    }
  }
  void run(int times) override {
    repeat(times, [&] {
      return driver_.cuLaunchKernel(function_, grid_[0], grid_[1], grid_[2], block_[0], block_[1],
                                    block_[2], shared_bytes_, nullptr, parameters_.data(), nullptr);
    });
  }

 private:
  void enter() const { driver_.check(driver_.cuCtxSetCurrent(context_)); }

  template <typename Call>
  void repeat(int times, Call call) const {
    enter();
    for (int i = 0; i < times; ++i) driver_.check(call());
    driver_.check(driver_.cuStreamSynchronize(nullptr));
  }

  void free_buffers() const {
    for (const CUdeviceptr buffer : buffers_) {
      if (buffer != 0) driver_.cuMemFree(buffer);
    }
  }

  const CudaDriver& driver_;
  CUcontext context_;
  std::string kernel_;
  CUmodule module_ = nullptr;
  CUfunction function_ = nullptr;
  const Workload* workload_ = nullptr;
  std::vector<CUdeviceptr> buffers_;  // One for each argument; 0 where that is no buffer.
  std::vector<void*> parameters_;
  unsigned shared_bytes_ = 0;
  std::array<unsigned, 3> grid_{}, block_{};
};

class TwinRunner : public Runner {
 public:
  RunnerInfo info() const override {
    std::array<char, 256> name{};
    driver_.check(driver_.cuDeviceGetName(name.data(), name.size(), context_.device()));
    return {"twin", std::string("CUDA C on ") + name.data(),
            static_cast<unsigned>(attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT))};
  }

  std::unique_ptr<Instance> build(const Source& source) override {
    const int capability = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                           attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    return std::make_unique<TwinInstance>(driver_, context_.handle(),
                                          compile_cuda_twin(source, capability), source.kernel());
  }

 private:
  int attribute(CUdevice_attribute which) const {
    int value = 0;
    driver_.check(driver_.cuDeviceGetAttribute(&value, which, context_.device()));
    return value;
  }

  CudaDriver driver_;
  PrimaryContext context_{driver_};
};

}  // namespace

std::shared_ptr<Runner> cuda_twin_runner() { return std::make_shared<TwinRunner>(); }

}  // namespace gantry::bench
