#include "compiler/compiler.hpp"

#include "compiler/dialect.hpp"
#include "compiler/glslang.hpp"
#include "compiler/passes.hpp"
#include "compiler/spirv.hpp"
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

}  // namespace

std::uint32_t Compiler::useful_facts(const gantry_kernel_info& kernel) const noexcept {
  return ir::facts_useful_on_gpu(kernel);
}

std::string Compiler::compile(const gantry_compile_request& request) const {
  const Target target = Target::parse(request.target);
  const ir::Module program = ir::deserialize(sdk::view_of(request.ir));
  ir::GpuKernel kernel =
      ir::lower_for_gpu(program, *request.kernel, *request.facts, gpu_target(program.relaxed_math));
  const Banks banks(kernel);
  banks.fit_accesses(kernel.module.functions.front());
  replace_missing_arithmetic(kernel.module, target);

  Shader shader{.interface = kernel.interface,
                .requirements = requirements_of(kernel.module),
                .local_size = kernel.local_size,
                .local_memory = banks.local_memory(),
                .needs_fused_fma = needs_fused_fma(kernel.function())};
  if (target.is_mesa) avoid_mesa_faults(kernel.module);
  if (target.cuts_loops) shader.loops = guard_loops(kernel.module);
  shader.push = PushLayout::of(kernel.interface.block_size, !shader.loops.empty());

  const std::string glsl = print_glsl({kernel, *request.kernel, banks, target, shader.push});
  shader.code = compile_glsl(glsl, ir::entry_name(request.kernel->name).c_str()).code;
  if (!program.relaxed_math) shader.code = with_strict_floats(shader.code, target);
  return pack(shader);
}

}  // namespace gantry::vulkan
