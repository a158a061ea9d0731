// The CPU backend: work-groups on threads, work-items in vector lanes.
#include <fmt/core.h>
#include <llvm/Config/llvm-config.h>

#include <algorithm>
#include <memory>
#include <string>

#include "compiler.hpp"
#include "execution/device.hpp"
#include "gantry/sdk.hpp"
#include "host.hpp"
#include "openblas/matmul.hpp"

namespace gantry::cpu {
namespace {

constexpr std::int64_t kMaxThreads = 4096;

unsigned thread_count(sdk::Options options, const Host& host) {
  const std::int64_t asked = options.integer("num_threads");
  return asked == 0 ? host.cores : static_cast<unsigned>(asked);
}

// Baseline where the option is `auto`.
Isa asked_isa(sdk::Options options) {
  return static_cast<Isa>(std::max<std::int64_t>(options.integer("isa") - 1, 0));
}

Target target_of(sdk::Options options, const Host& host) {
  Target target = host.target;
  target.use_simd = options.boolean("enable_simd");
  if (options.text("isa") != "auto") target.limit_to(asked_isa(options));
  return target;
}

struct Backend {
  static sdk::BackendDescription describe() {
    using sdk::Option;
    return {
        .name = kBackendName,
        .help = "The processor's cores and vector units",
        .options = {
            Option::integer("num_threads", 0, 0, kMaxThreads,
                            "Threads that run kernels; 0 means the cores this process may use")
                .alias("threads"),
            Option::boolean("enable_simd", true, "Run work-items in vector lanes").alias("simd"),
            Option::choice("isa", {"auto", "baseline", "avx2", "avx512"},
                           "The instructions to use; auto means the best that are present"),
        }};
  }

  static void list(sdk::Options options, sdk::DeviceList devices) {
    const Host host = inspect_host();
    const Target target = target_of(options, host);
    const std::string driver = to_string(target);
    const std::string lacking = fmt::format("the processor lacks {}", options.text("isa"));
    devices.add({
        .name = host.name.c_str(),
        .vendor = host.vendor.c_str(),
        .driver_version = driver.c_str(),
        .toolkit_version = "LLVM " LLVM_VERSION_STRING,
        .unusable_reason = asked_isa(options) > target.isa ? lacking.c_str() : nullptr,
        .kind = GANTRY_DEVICE_CPU,
        .compute_units = thread_count(options, host),
        .preferred_group_size = 256,
        .max_group_size = kMaxGroupSize,
        .max_group_extent = {kMaxGroupSize, kMaxGroupSize, kMaxGroupSize},
        .features = kKernelFeatures | GANTRY_FEATURE_HOST_MAPPING,
        .local_memory = kMaxLocalMemory,
        .total_memory = host.total_memory,
        .free_memory = host.free_memory,
        .max_allocation = host.total_memory,
        .vector_bytes = target.vector_bytes(),
    });
  }

  static std::unique_ptr<Device> open(sdk::Options options, std::uint32_t /*id*/) {
    const Host host = inspect_host();
    return std::make_unique<Device>(target_of(options, host), thread_count(options, host));
  }
};

}  // namespace
}  // namespace gantry::cpu

GANTRY_PLUGIN("cpu", GANTRY_PLUGIN_VERSION, registrar) {
  registrar.add_backend<gantry::cpu::Backend>();
  registrar.add_compiler<gantry::cpu::Compiler>();
  registrar.add_operation<gantry::cpu::Matmul>();
}
