#include "compiler/compiler.hpp"

#include <algorithm>

#include "compiler/dialect.hpp"
#include "compiler/glslang.hpp"
#include "compiler/passes.hpp"
#include "compiler/spirv.hpp"
#include "compiler/tuning.hpp"
#include "gantry/ir/builtins.hpp"
#include "gantry/ir/serialize.hpp"
#include "gantry/ir/walk.hpp"

namespace gantry::vulkan {
namespace {

ir::GpuTarget gpu_target(bool relaxed_math) {
  return {.builtins = &ir::portable_builtins(),
          .is_native = [=](std::string_view name) { return has_builtin(name, relaxed_math); },
          .max_groups = {65'535, 65'535, 65'535}};  // All that Vulkan promises.
}

bool needs_fused_fma(const ir::Function& kernel) {
  bool needs = false;
  ir::for_each_instruction(kernel.body, [&](const ir::Instruction& instruction) {
    needs |= instruction.name.starts_with("fma.") || instruction.name.starts_with("exact_");
  });
  return needs;
}

struct Generated {
  std::string glsl;
  Shader shader;
};

Generated generate(const gantry_compile_request& request) {
  const Target target = Target::parse(request.target);
  const ir::Module program = ir::deserialize(sdk::view_of(request.ir));
  ir::GpuKernel kernel =
      ir::lower_for_gpu(program, *request.kernel, *request.facts, gpu_target(program.relaxed_math));
  hoist_unchanging_loads(kernel, *request.kernel);
  mark_short_loops(kernel.module.functions.front());
  if ((request.facts->known & GANTRY_FACT_SMALL_BUFFERS) != 0) {
    narrow_offsets(kernel.module.functions.front());
  }
  const Banks banks(kernel);
  banks.fit_accesses(kernel.module.functions.front());
  replace_missing_arithmetic(kernel.module, target);

  Shader shader{.interface = kernel.interface,
                .requirements = requirements_of(kernel.module),
                .local_size = kernel.local_size,
                .local_memory = banks.local_memory(),
                .needs_fused_fma = needs_fused_fma(kernel.function())};
  if (target.is_mesa) avoid_mesa_faults(kernel.module);
  if (target.is_nvidia) avoid_nvidia_faults(kernel.module);
  if (target.cuts_loops) {
    shader.loops = guard_loops(kernel.module);
    check_nesting(kernel.module);
  }
  shader.push = PushLayout::of(kernel.interface.block_size, !shader.loops.empty());

  std::string glsl = print_glsl({kernel, *request.kernel, banks, target, shader.push});
  shader.code = compile_glsl(glsl, ir::entry_name(request.kernel->name).c_str()).code;
  if (!program.relaxed_math) shader.code = with_strict_floats(shader.code, target);
  return {std::move(glsl), std::move(shader)};
}

}  // namespace

sdk::CompilerDescription Compiler::describe() const {
  return {.backend = "vulkan",
          .is_cacheable = true,
          .tokens = {"vk_float64", "vk_float16", "vk_atomics64"},
          .kinds = {"source", "object"}};
}

std::uint32_t Compiler::useful_facts(const gantry_kernel_info& kernel) const noexcept {
  return ir::facts_useful_on_gpu(kernel);
}

std::string Compiler::compile(const gantry_compile_request& request) const {
  return pack(generate(request).shader);
}

std::vector<sdk::CodeTarget> Compiler::resolve(const sdk::Tokens& tokens) const {
  const auto has = [&](std::string_view token) { return std::ranges::count(tokens, token) != 0; };
  Target target{.has_doubles = has("vk_float64")};
  target.keeps_specials = target.rounds_to_nearest = target.widths();
  std::uint64_t features = GANTRY_FEATURE_ATOMICS;
  if (target.has_doubles) features |= GANTRY_FEATURE_FP64;
  if (has("vk_float16")) features |= GANTRY_FEATURE_FP16;
  if (has("vk_atomics64")) features |= GANTRY_FEATURE_INT64_ATOMICS;
  return {{target.text(), GANTRY_CODE_INTERMEDIATE, features}};
}

// What `resolve` gives suits a driver with no faults to avoid, whose own code would treat floats
// alike. Any other compiles the IR.
std::uint32_t Compiler::fit(std::string_view built, std::string_view device) const {
  const Target code = Target::parse(built);
  const Target gpu = Target::parse(device);
  if (gpu.is_mesa || gpu.is_nvidia || gpu.cuts_loops || (code.has_doubles && !gpu.has_doubles))
    return 0;
  // Halves are listed only where they share a setting with the other widths.
  const Widths relevant = code.widths() | 16;
  for (const auto control :
       {&Target::keeps_specials, &Target::keeps_subnormals, &Target::rounds_to_nearest}) {
    if (code.*control != (gpu.*control & relevant)) return 0;
  }
  return code.has_doubles ? 2 : 1;
}

std::string Compiler::emit(const gantry_emit_request& request) const {
  return sdk::emit_each(request, [&](const gantry_kernel_info& kernel) {
    const auto [glsl, shader] = generate(sdk::compile_request(request, kernel));
    return std::string_view(request.kind) == "source" ? glsl : std::string(bytes_of(shader.code));
  });
}

}  // namespace gantry::vulkan
