// Runs workloads on one of Gantry's backends.
#include "gantry/gantry.hpp"

#include "runner.hpp"

namespace gantry::bench {
namespace {

class GantryInstance : public Instance {
 public:
  GantryInstance(const Device& device, const Workload& workload)
      : device_(device),
        stream_(device.stream()),
        range_{Sizes(workload.global), Sizes(workload.local)} {
    for (const Argument& argument : workload.arguments) {
      Buffer& buffer = buffers_.emplace_back();
      switch (argument.kind) {
        case Argument::Kind::Buffer:
          buffer = device.upload(argument.bytes);
          arguments_.add(buffer);
          break;
        case Argument::Kind::Local: arguments_.add(Local{argument.bytes.size()}); break;
        case Argument::Kind::Value: arguments_.add(gantry::Bytes{argument.bytes}); break;
      }
    }
  }

  void build(const std::string& source, const std::string& kernel) override {
    kernel_ = device_.build(source, {}, kernel + ".cl").kernel(kernel);
  }
  void run() override { stream_.launch(kernel_, range_, arguments_).wait(); }
  Bytes read(std::size_t argument) override { return buffers_[argument].read<std::byte>(); }

 private:
  Device device_;
  Stream stream_;
  Range range_;
  std::vector<Buffer> buffers_;  // One for each argument; null where that is no buffer.
  Arguments arguments_;
  Kernel kernel_;
};

class GantryRunner : public Runner {
 public:
  GantryRunner(const Config& config, const std::string& backend)
      : backend_(backend), runtime_(config), device_(runtime_.device(backend)) {}

  RunnerInfo info() const override {
    return {backend_, "Gantry on " + device_.name(), device_.info().compute_units};
  }

  std::unique_ptr<Instance> upload(const Workload& workload) override {
    return std::make_unique<GantryInstance>(device_, workload);
  }

 private:
  std::string backend_;
  Runtime runtime_;
  Device device_;
};

}  // namespace

std::unique_ptr<Runner> gantry_runner(const std::string& backend, unsigned threads) {
  // With no cache, a build time is that of a build.
  Config config = Config::from_yaml("cache: false");
  config.set_use_environment(false).set("cpu", "num_threads", threads);
  return std::make_unique<GantryRunner>(config, backend);
}

}  // namespace gantry::bench
