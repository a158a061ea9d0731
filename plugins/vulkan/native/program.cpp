#include "native/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <spirv-tools/libspirv.hpp>
#include <spirv-tools/optimizer.hpp>
#include <unordered_map>
#include <utility>

#include "compiler/glslang.hpp"
#include "compiler/spirv.hpp"
#include "gantry/names.hpp"
#include "gantry/support/native_manifest.hpp"
#include "native/needs.hpp"
#include "native/reflection.hpp"

namespace gantry::vulkan {
namespace {

Spirv code_of(std::string_view language, const gantry_source& source,
              const sdk::ProgramOutput& output) {
  const gantry_build_options& options = *source.options;
  const std::string_view text = sdk::view_of(source.text);
  if (options.flag_count != 0) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                fmt::format("{}: a native Vulkan program takes no option '{}'", source.name,
                            options.flags[0]));
  }
  if (language == "glsl") {
    GlslOutput compiled = compile_glsl(text, source.name, options);
    if (!compiled.warnings.empty()) output.warning(compiled.warnings);
    return std::move(compiled.code);
  }
  if (options.define_count != 0 || options.include_dir_count != 0) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                fmt::format("{}: SPIR-V takes no defines or include folders", source.name));
  }
  Spirv code = words_of(text);
  if (code.empty() || code.front() != spv::MagicNumber || bytes_of(code) != text) {
    throw Error(GANTRY_ERROR_COMPILE,
                fmt::format("{} is not SPIR-V, or is cut short", source.name));
  }
  return code;
}

// Drivers check nothing, and crash on what is invalid.
void validate(const PhysicalDevice& device, const Spirv& code, const char* name) {
  std::string reason;
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_2);
  tools.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t&,
                               const char* message) { reason = message; });
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(device.features.has(Feature::ScalarBlockLayout));
  if (tools.Validate(code.data(), code.size(), options)) return;
  throw Error(GANTRY_ERROR_COMPILE,
              fmt::format("{} is not valid SPIR-V for Vulkan 1.2: {}", name, reason));
}

std::string type_name_of(const NativeParameter& parameter) {
  const bool is_value = parameter.kind == GANTRY_PARAMETER_VALUE;
  if (parameter.dtype == GANTRY_DTYPE_NONE) {
    return is_value ? fmt::format("{} bytes", parameter.size) : "buffer";
  }
  return fmt::format("{}{}{}", gantry::name_of(parameter.dtype),
                     parameter.vector_width > 1 ? fmt::format("x{}", parameter.vector_width) : "",
                     is_value ? "" : "[]");
}

void describe(const NativeKernel& kernel, support::NativeManifest& manifest) {
  const Shader& shader = kernel.shader;
  gantry_kernel_info& info = manifest.add_kernel(shader.entry);
  info.local_memory = shader.local_memory;
  if (std::ranges::count(shader.local_size, 0U) == 0) {
    std::ranges::copy(shader.local_size, info.required_local_size);
  }
  for (const NativeParameter& parameter : kernel.parameters) {
    gantry_parameter& added =
        manifest.add_parameter(parameter.kind, parameter.name, type_name_of(parameter));
    added.dtype = parameter.dtype;
    added.vector_width = parameter.vector_width;
    added.size = parameter.size;
  }
}

Shader shader_named(const std::string& entry, Spirv code, const std::string& file) {
  for (NativeKernel& candidate : reflect(code, file)) {
    if (candidate.shader.entry != entry) continue;
    candidate.shader.code = std::move(code);
    return std::move(candidate.shader);
  }
  throw Error(GANTRY_ERROR_NOT_FOUND, fmt::format("the program has no kernel '{}'", entry));
}

}  // namespace

void build_native(const PhysicalDevice& device, std::string_view language,
                  const gantry_source& source, const sdk::ProgramOutput& output) {
  const Spirv code = code_of(language, source, output);
  validate(device, code, source.name);
  check_needs(device, code, source.name);
  support::NativeManifest manifest(source.name);
  for (const NativeKernel& kernel : reflect(code, source.name)) describe(kernel, manifest);
  if (device.target().cuts_loops &&
      std::ranges::count(instructions_of(code), spv::OpLoopMerge, &SpirvInstruction::op) != 0) {
    output.warning(
        fmt::format("{}: {} ends a work-item's loops after 65,535 iterations in all, and "
                    "Gantry cannot detect that in a native kernel",
                    source.name, device.name()));
  }
  output.program(code, manifest.finish());
}

Shader native_shader(std::string_view code, const gantry_kernel_info& kernel) {
  return shader_named(kernel.name, words_of(code), kernel.location.file);
}

std::uint64_t native_local_memory(const Shader& shader, const ConstantValues& constants) {
  std::unordered_map<std::uint32_t, Spirv> bits;
  for (const auto& [id, value] : constants) bits[id] = {value};
  spvtools::Optimizer optimizer(SPV_ENV_VULKAN_1_2);
  optimizer.RegisterPass(spvtools::CreateSetSpecConstantDefaultValuePass(bits))
      .RegisterPass(spvtools::CreateFreezeSpecConstantValuePass())
      .RegisterPass(spvtools::CreateFoldSpecConstantOpAndCompositePass());
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  Spirv fixed;
  if (!optimizer.Run(shader.code.data(), shader.code.size(), &fixed, options)) {
    throw Error(GANTRY_ERROR_COMPILE,
                fmt::format("the specialisation constants of kernel '{}' cannot be worked out",
                            shader.entry));
  }
  return shader_named(shader.entry, std::move(fixed), shader.entry).local_memory;
}

}  // namespace gantry::vulkan
