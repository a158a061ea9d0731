// Runs workloads on one of Gantry's backends.
#include "gantry/gantry.hpp"

#include "runner.hpp"

namespace gantry::bench {
namespace {

Sizes to_sizes(const std::vector<int>& sizes) {
  return Sizes(std::vector<std::uint64_t>(sizes.begin(), sizes.end()));
}

class GantryInstance : public Instance {
 public:
  GantryInstance(const Device& device, const Source& source)
      : device_(device),
        stream_(device.stream()),
        kernel_(
            device.build(source.opencl(), {}, source.kernel() + ".cl").kernel(source.kernel())) {}

  void load(const Workload& workload) override {
    workload_ = &workload;
    arguments_ = {};
    buffers_.clear();
    for (const Argument& argument : workload.arguments) {
      Buffer& buffer = buffers_.emplace_back();
      switch (argument.kind) {
        case Argument::Kind::Buffer:
          buffer = device_.allocate_bytes(argument.bytes.size());
          arguments_.add(buffer);
          break;
        case Argument::Kind::Local: arguments_.add(Local{argument.bytes.size()}); break;
        case Argument::Kind::Value: arguments_.add(Bytes{argument.bytes}); break;
      }
    }
  }

  void write(std::size_t buffer, std::span<const std::byte> bytes) override {
    stream_.upload(buffers_[buffer], bytes).wait();
  }
  void read(std::size_t buffer, std::span<std::byte> bytes) override {
    stream_.download(buffers_[buffer], bytes).wait();
  }
  void copy(std::size_t to, std::size_t from, int times) override {
    for (int i = 0; i < times; ++i) stream_.copy(buffers_[to], buffers_[from]);
    stream_.wait();
  }

  void set_shape(bool with_local) override {
    const Shape shape = workload_->shape(with_local);
    range_ = {to_sizes(shape.global), to_sizes(shape.local)};
  }
  void run(int times) override {
    for (int i = 0; i < times; ++i) stream_.launch(kernel_, range_, arguments_);
    stream_.wait();
  }

 private:
  Device device_;
  Stream stream_;
  Kernel kernel_;
  const Workload* workload_ = nullptr;
  std::vector<Buffer> buffers_;  // One for each argument; null where that is no buffer.
  Arguments arguments_;
  Range range_;
};

class GantryRunner : public Runner {
 public:
  GantryRunner(const Config& config, const std::string& backend)
      : backend_(backend), runtime_(config), device_(runtime_.device(backend)) {}

  RunnerInfo info() const override {
    return {backend_, "Gantry on " + device_.name(), device_.info().compute_units};
  }

  std::unique_ptr<Instance> build(const Source& source) override {
    return std::make_unique<GantryInstance>(device_, source);
  }

 private:
  std::string backend_;
  Runtime runtime_;
  Device device_;
};

}  // namespace

std::shared_ptr<Runner> gantry_runner(const std::string& backend, unsigned threads,
                                      bool use_cache) {
  Config config = use_cache ? Config() : Config::from_yaml("cache: false");
  config.set_use_environment(false).set("cpu", "num_threads", threads);
  return std::make_shared<GantryRunner>(config, backend);
}

}  // namespace gantry::bench
