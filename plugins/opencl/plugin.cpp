// The OpenCL backend: any device with a driver for OpenCL 1.2 or later.
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "compiler.hpp"
#include "device.hpp"
#include "device_list.hpp"
#include "gantry/sdk.hpp"

namespace gantry::opencl {
namespace {

class Backend {
 public:
  sdk::BackendDescription describe() const {
    using sdk::Option;
    return {
        .name = "opencl",
        .help = "Any device with an OpenCL 1.2 driver",
        .priority = 100,
        .options = {
            Option::index("platform_id", "Which platform to use; auto takes all").alias("platform"),
            Option::device("device_id", "Which device to use, among those of platform_id")
                .alias("device"),
            Option::boolean("prefer_gpu", true,
                            "Whether auto takes a GPU first, or else a CPU device"),
            Option::boolean("debug", false, "Compile kernels without optimisation")}};
  }

  void list(sdk::Options options, sdk::DeviceList devices) const {
    const Api api;
    for (std::uint32_t id = 0;
         cl_device_id device : find_devices(api, options.index("platform_id"))) {
      describe_device(api, device, id++, options.boolean("prefer_gpu"), devices);
    }
  }

  std::unique_ptr<Device> open(sdk::Options options, std::uint32_t id) const {
    const Api api;
    const std::vector<cl_device_id> listed = find_devices(api, options.index("platform_id"));
    if (id >= listed.size()) {
      throw Error(GANTRY_ERROR_UNAVAILABLE, fmt::format("OpenCL device {} has gone", id));
    }
    return std::make_unique<Device>(api, listed[id], options.boolean("debug"));
  }

  std::unique_ptr<Device> adopt(sdk::Options options, sdk::NativeHandles handles,
                                sdk::DeviceList info) const {
    const Api api;
    auto* const context = handles.required<cl_context>("context");
    auto* const device = handles.required<cl_device_id>("device");
    auto adopted = std::make_unique<Device>(api, device, options.boolean("debug"), context);
    // A sub-device is in no list, and gets the id after the last.
    const std::vector<cl_device_id> listed = find_devices(api, options.index("platform_id"));
    describe_device(api, device, std::ranges::find(listed, device) - listed.begin(),
                    options.boolean("prefer_gpu"), info);
    return adopted;
  }
};

}  // namespace
}  // namespace gantry::opencl

GANTRY_PLUGIN("opencl", GANTRY_PLUGIN_VERSION, registrar) {
  registrar.add_backend<gantry::opencl::Backend>();
  registrar.add_compiler<gantry::opencl::Compiler>();
}
