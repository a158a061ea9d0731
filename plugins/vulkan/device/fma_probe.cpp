#include "device/fma_probe.hpp"

#include <fmt/core.h>

#include <cstring>

#include "compiler/glslang.hpp"
#include "compiler/spirv.hpp"
#include "device/queue.hpp"

namespace gantry::vulkan {
namespace {

// (1 + e) * (1 - e) - 1 is zero if the product is rounded first.
constexpr std::string_view kProbe = R"glsl(
layout(binding = 0) buffer Probe { float e; uint fuses_floats; uint fuses_doubles; };
void main() {
  precise float single = fma(1 + e, 1 - e, -1.0);
  fuses_floats = uint(single != 0);
#if HAS_DOUBLES
  precise double wide = fma(1 + double(e * e), 1 - double(e * e), -1.0lf);
  fuses_doubles = uint(wide != 0);
#endif
}
)glsl";

struct Probe {
  float e = 0x1p-20F;
  std::uint32_t fuses_floats = 0;
  std::uint32_t fuses_doubles = 0;
};

}  // namespace

FusedFma probe_fma(const Context& context, Allocator& allocator) {
  const Target target = context.physical().target();
  const std::string source =
      fmt::format("#version 460\n#define HAS_DOUBLES {:d}{}", target.has_doubles, kProbe);
  Kernel kernel(context, "fma probe",
                {.code = with_strict_floats(compile_glsl(source, "fma probe").code, target),
                 .bindings = {{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER}}});
  Probe probe;
  const std::unique_ptr<Allocation> memory = allocator.allocate(GANTRY_MEMORY_PINNED, sizeof probe);
  std::memcpy(memory->host, &probe, sizeof probe);

  const gantry_launch_argument argument{.region = memory->region(0, sizeof probe)};
  Queue queue(context, allocator, context.queue(), /*is_shared=*/false);
  queue.launch({.argument_count = 1,
                .arguments = &argument,
                .kernel = &kernel,
                .range = {.dimensions = 1, .local = {1, 1, 1}, .global = {1, 1, 1}}});
  queue.finish();
  std::memcpy(&probe, memory->host, sizeof probe);
  return {.of_floats = probe.fuses_floats != 0, .of_doubles = probe.fuses_doubles != 0};
}

}  // namespace gantry::vulkan
