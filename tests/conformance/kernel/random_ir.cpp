// Random IR must give the reference interpreter's results, bit for bit.
#include <fmt/core.h>

#include <cstdlib>

#include "common/install_tree.hpp"
#include "gantry/ir/serialize.hpp"
#include "gantry/ir/testing/generator.hpp"
#include "harness.hpp"

namespace gantry::conformance {
namespace {

GANTRY_CONFORMANCE_SUITE(RandomIr, BackendTest);

// The buffers after the launch, in their parameters' places.
std::vector<ir::testing::Bytes> run_random_kernel(const Device& device,
                                                  const ir::testing::RandomKernel& random) {
  const Kernel kernel = device.build(ir::serialize(random.module), {.language = "ir-bytes"})
                            .kernel(ir::testing::kRandomKernelName);
  const auto& parameters =
      std::ranges::find(random.module.functions, true, &ir::Function::is_kernel)->parameters;
  const auto& [local, groups, offset, given] = random.launch;

  Arguments arguments;
  std::map<std::size_t, Buffer> buffers;
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (parameters[i].kind == GANTRY_PARAMETER_VALUE) {
      arguments.add(Bytes{std::as_bytes(std::span{given[i]})});
    } else if (parameters[i].kind == GANTRY_PARAMETER_LOCAL) {
      arguments.add(Local{given[i].size()});
    } else {
      arguments.add((buffers[i] = device.upload(given[i])).reinterpret());
    }
  }
  const Range range{.global = {local[0] * groups[0], local[1] * groups[1], local[2] * groups[2]},
                    .local = {local[0], local[1], local[2]},
                    .offset = {offset[0], offset[1], offset[2]}};
  device.stream().launch(kernel, range, arguments).wait();

  std::vector<ir::testing::Bytes> results = given;
  for (const auto& [i, buffer] : buffers) results[i] = buffer.read<std::uint8_t>();
  return results;
}

// GANTRY_RANDOM_KERNELS asks for a longer search.
TEST_P(RandomIr, MatchesTheInterpreter) {
  GANTRY_SKIP_WITHOUT(GANTRY_FEATURE_FP64);
  const std::string plugins = test::install_tree() / "lib/gantry-tests/conformance";
  const Runtime with_front_end{
      Config::from_yaml(fmt::format("plugin_dirs: [default, '{}']", plugins))};
  const Device own = with_front_end.device(backend());
  const char* const wanted = std::getenv("GANTRY_RANDOM_KERNELS");
  const std::uint64_t count = wanted != nullptr ? std::stoull(wanted) : 12;
  for (std::uint64_t seed = 0; seed < count; ++seed) {
    const ir::testing::RandomKernel random = ir::testing::generate_kernel(seed);
    const ir::testing::Outcome expected =
        ir::testing::interpret(random.module, ir::testing::kRandomKernelName, random.launch);
    EXPECT_TRUE(run_random_kernel(own, random) == expected.arguments) << "seed " << seed;
  }
}

}  // namespace
}  // namespace gantry::conformance
