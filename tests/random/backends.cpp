#include "conformance/harness.hpp"
#include "runner.hpp"

namespace gantry::random {
namespace {

Sizes sizes_of(const std::array<std::size_t, 3>& sizes) { return {sizes[0], sizes[1], sizes[2]}; }

Words run_on_backend(const Device& device, const RandomProgram& random) {
  const Launch& launch = random.launch;
  const Kernel kernel = device.build(random.source, {.flags = {"-w"}}).kernel(kEntryPoint);
  const Buffer output = device.upload(random.output);
  const Range range{sizes_of(launch.global), sizes_of(launch.local), sizes_of(launch.offset)};
  device.stream().launch(kernel, range, output, device.upload(launch.input), launch.n).wait();
  return output.read<std::uint32_t>();
}

// The backend for debugging, if it has that option, and on each of its other devices.
std::vector<std::string> witnesses_of(const Runtime& runtime, const Device& device) {
  const std::string name = device.backend();
  std::vector<std::string> witnesses;
  for (const DeviceInfo& other : runtime.list_devices(name)) {
    const bool is_same = other->id == device.info().id;
    const std::string witness =
        name + ":device=" + std::to_string(other->id) + (is_same ? ",debug=true" : "");
    if (runtime.is_usable(witness)) witnesses.push_back(witness);
  }
  return witnesses;
}

}  // namespace

std::vector<Runner> backend_runners() {
  // Every core has a worker of its own, and no kernel is run twice.
  const Runtime runtime(Config::from_yaml("cache: false").set("cpu", "num_threads", 2));
  std::vector<Runner> runners;
  for (const std::string& backend : conformance::backends_under_test()) {
    if (!conformance::is_required(backend) && !runtime.is_usable(backend)) continue;
    const Device device = runtime.device(backend);
    if (!device.supports(GANTRY_FEATURE_FP64)) continue;
    runners.push_back({backend, Role::Backend, std::bind_front(run_on_backend, device)});
    for (const std::string& witness : witnesses_of(runtime, device)) {
      runners.push_back({witness, Role::Witness, [=](const RandomProgram& random) {
                           return run_on_backend(runtime.device(witness), random);
                         }});
    }
  }
  return runners;
}

}  // namespace gantry::random
