// The CUDA backend: NVIDIA GPUs, through the driver API and NVRTC.
#include <memory>

#include "compiler.hpp"
#include "device.hpp"
#include "device_list.hpp"
#include "fft.hpp"
#include "gantry/sdk.hpp"
#include "matmul.hpp"

namespace gantry::cuda {
namespace {

class Backend {
 public:
  sdk::BackendDescription describe() const {
    return {
        .name = "cuda",
        .help = "NVIDIA GPUs, through the CUDA driver and NVRTC",
        .priority = 300,
        .options = {sdk::Option::device("device_id", "Which GPU to use").alias("device"),
                    sdk::Option::boolean("enable_zero_copy", false,
                                         "Keep buffers in host memory that the GPU maps")
                        .alias("zero_copy"),
                    sdk::Option::boolean("debug", false,
                                         "Compile kernels for a debugger, without optimisation")}};
  }

  void list(sdk::Options options, sdk::DeviceList devices) const {
    list_devices(Driver(), options.boolean("enable_zero_copy"), devices);
  }

  std::unique_ptr<Device> open(sdk::Options options, std::uint32_t id) const {
    const Driver driver;
    return std::make_unique<Device>(driver, driver.device(static_cast<int>(id)),
                                    options.boolean("enable_zero_copy"), options.boolean("debug"));
  }

  std::unique_ptr<Device> adopt(sdk::Options options, sdk::NativeHandles handles,
                                sdk::DeviceList info) const {
    const Driver driver;
    const bool zero_copy = options.boolean("enable_zero_copy");
    auto device = std::make_unique<Device>(driver, handles.required<CUcontext>("context"),
                                           zero_copy, options.boolean("debug"));
    list_devices(driver, zero_copy, info, device->context().device());
    return device;
  }
};

}  // namespace
}  // namespace gantry::cuda

GANTRY_PLUGIN("cuda", GANTRY_PLUGIN_VERSION, registrar) {
  registrar.add_backend<gantry::cuda::Backend>();
  registrar.add_compiler<gantry::cuda::Compiler>();
  registrar.add_operation<gantry::cuda::Fft>();
  registrar.add_operation<gantry::cuda::Matmul>();
}
