// The backend "mock", a front end, a pass and fusion for it, and its own version of the operation
// "twice".
#include <fmt/format.h>

#include <algorithm>

#include "mock/device.hpp"

namespace gantry::mock {
namespace {

constexpr const char* kFormat = "mock-ir";

gantry_device_info device_info(std::uint32_t id) {
  return {.id = id,
          .name = "Mock GPU",
          .kind = GANTRY_DEVICE_GPU,
          .compute_units = 4,
          .preferred_group_size = 256,
          .max_group_size = 1024,
          .max_group_extent = {1024, 1024, 64},
          .features = GANTRY_FEATURE_ATOMICS,
          .local_memory = 32768,
          .total_memory = kTotalMemory,
          .free_memory = GANTRY_UNKNOWN_SIZE,
          .max_allocation = kMaxAllocation};
}

struct MockBackend {
  static sdk::BackendDescription describe() {
    return {.name = "mock", .options = {sdk::Option::device("device_id", "Which").alias("device")}};
  }
  static void list(sdk::Options, sdk::DeviceList devices) {
    enter_driver();
    for (const std::uint32_t id : {0, 1}) devices.add(device_info(id));
  }
  static std::unique_ptr<Device> open(sdk::Options, std::uint32_t) {
    return std::make_unique<Device>();
  }
  static std::unique_ptr<Device> adopt(sdk::Options, sdk::NativeHandles handles,
                                       sdk::DeviceList info) {
    auto device = std::make_unique<Device>();
    device->adopted = retain(handles.required<HostObject*>("context"));
    info.add(device_info(0));
    return device;
  }
  static const void* extension(std::string_view name) noexcept {
    return name == kControlName ? &control() : nullptr;
  }
};

struct MockFrontend {
  static sdk::FrontendDescription describe() { return {"mock", {".mock"}, kFormat}; }
  static void translate(const gantry_source& source, sdk::ProgramOutput output) {
    ++control().translations;
    const std::string_view text = sdk::view_of(source.text);
    if (text == "bad") throw Error(GANTRY_ERROR_COMPILE, fmt::format("{}:1: bad", source.name));
    for (const char* define : std::span(source.options->defines, source.options->define_count)) {
      output.warning(fmt::format("{} is defined", define));
    }
    output.program(text, *control().script.manifest);
  }
};

// Rewrites the program "before" and leaves others alone.
struct MockPass {
  static sdk::PassDescription describe() { return {.name = "rewrite", .format = kFormat}; }
  static void run(std::string_view ir, const gantry_manifest& manifest, const gantry_build_options&,
                  sdk::ProgramOutput output) {
    if (ir != "before") return;
    output.warning("rewritten");
    output.program(std::string("after "), manifest);
  }
};

struct MockCompiler {
  static sdk::CompilerDescription describe() { return {"mock", kFormat}; }
  static std::uint32_t useful_facts(const gantry_kernel_info&) noexcept {
    return control().script.useful_facts;
  }
  static std::string compile(const gantry_compile_request& request) {
    const gantry_facts& facts = *request.facts;
    if (control().script.on_compile) control().script.on_compile(facts);
    std::string code = fmt::format("{}known={}", sdk::view_of(request.ir), facts.known);
    if (facts.known & GANTRY_FACT_LOCAL_SIZE)
      code += fmt::format(" local={}", fmt::join(facts.local_size, ","));
    if (facts.known & GANTRY_FACT_LOCAL_ARGUMENT_SIZES)
      code += fmt::format(" first={}", facts.local_argument_sizes[0]);
    return code;
  }
};

struct MockFusion {
  static constexpr const char* kFormat = mock::kFormat;
  static void fuse(const gantry_fusion_request& request, const gantry_fusion_sink& answer) {
    control().script.on_fuse(request, answer);
  }
};

// Like a vendor's library: preferred, opaque, and only for float32. It fills its output with 0xff.
struct VendorTwice {
  static sdk::OperationDescription describe() {
    return {.name = "twice", .backend = "mock", .priority = 10, .operands = {"out", "in"}};
  }
  static void answer(const sdk::OperationRequest& request, sdk::Answer answer) {
    ++control().answers;
    if (request.operands[0].dtype == GANTRY_DTYPE_FLOAT16)
      throw Error(GANTRY_ERROR_UNAVAILABLE, "the library for halves is not installed");
    if (request.operands[0].dtype != GANTRY_DTYPE_FLOAT32)
      throw Error(GANTRY_ERROR_UNSUPPORTED, "only float32");
    answer.call<Device, Queue>([state = std::make_shared<Counted>(control().live.opaque_calls)](
                                   Device&, Queue& queue, const gantry_region* buffers) {
      queue.fill({sizeof(gantry_fill_command), 1, {0xff}, buffers[0]});
    });
  }
};

}  // namespace
}  // namespace gantry::mock

GANTRY_PLUGIN("mock", "1.0", registrar) {
  using namespace gantry::mock;
  registrar.add_backend<MockBackend>();
  registrar.add_frontend<MockFrontend>();
  registrar.add_pass<MockPass>();
  registrar.add_compiler<MockCompiler>();
  registrar.add_operation<VendorTwice>();
  if (control().script.on_fuse) registrar.add_fusion<MockFusion>();
}
