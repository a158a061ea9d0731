// Printed kernels must compute, on a real driver, what the interpreter computes from their IR.
#include "common/device_test.hpp"
#include "gantry/ir/testing/generator.hpp"
#include "gantry/ir/text.hpp"

namespace gantry::test {
namespace {

using ir::testing::RandomKernel;

class PrintedKernels : public DeviceTest, public testing::WithParamInterface<const char*> {
 protected:
  PrintedKernels()
      : DeviceTest(GetParam(),
                   Config().set_plugin_dirs({"default", installed("lib/gantry-tests/printer")})) {}

  void expect_interpreters_results(const RandomKernel& random) const {
    const ir::testing::Launch& launch = random.launch;
    const Kernel kernel = device.build(ir::to_text(random.module), {.language = "ir-text"})
                              .kernel(ir::testing::kRandomKernelName);
    Arguments arguments;
    std::map<std::size_t, Buffer> buffers;
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
      const ir::testing::Bytes& bytes = launch.arguments[i];
      switch (kernel.parameters()[i]->kind) {
        case GANTRY_PARAMETER_VALUE: arguments.add(Bytes{std::as_bytes(std::span(bytes))}); break;
        case GANTRY_PARAMETER_LOCAL: arguments.add(Local{bytes.size()}); break;
        default: arguments.add(buffers[i] = device.upload(bytes).reinterpret());
      }
    }
    const auto [x, y, z] = launch.local;
    const Range range{.global = {x * launch.groups[0], y * launch.groups[1], z * launch.groups[2]},
                      .local = {x, y, z},
                      .offset = {launch.offset[0], launch.offset[1], launch.offset[2]}};
    device.stream().launch(kernel, range, arguments).wait();

    const auto expected = ir::testing::interpret(random.module, kernel.name(), launch).arguments;
    for (const auto& [i, buffer] : buffers) {
      EXPECT_TRUE(buffer.read<std::uint8_t>() == expected[i]) << "parameter " << i;
    }
  }
};

// GANTRY_RANDOM_KERNELS asks for a longer search.
TEST_P(PrintedKernels, AgreeWithTheInterpreter) {
  const char* const wanted = std::getenv("GANTRY_RANDOM_KERNELS");
  const std::uint64_t count = wanted != nullptr ? std::stoull(wanted) : 8;
  for (std::uint64_t seed = 0; seed < count; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    expect_interpreters_results(ir::testing::generate_kernel(seed));
  }
}

INSTANTIATE_TEST_SUITE_P(, PrintedKernels, testing::Values("cuda", "opencl"),
                         [](const auto& backend) { return std::string(backend.param); });

}  // namespace
}  // namespace gantry::test
