#include "compiler.hpp"

#include <fmt/format.h>

#include <bit>

#include "ahead_of_time/header.hpp"
#include "ahead_of_time/object.hpp"
#include "codegen/compile.hpp"
#include "execution/kernel.hpp"
#include "host.hpp"

namespace gantry::cpu {

sdk::CompilerDescription Compiler::describe() {
  return {.backend = kBackendName,
          .is_cacheable = true,
          .architectures = {"x86", "arm"},
          .tokens = target_tokens(),
          .kinds = {"llvm", "asm", "object", "header"}};
}

std::uint32_t Compiler::useful_facts(const gantry_kernel_info& kernel) noexcept {
  const std::uint32_t always =
      GANTRY_FACT_NO_ALIASING | GANTRY_FACT_SMALL_IDS | GANTRY_FACT_SMALL_BUFFERS;
  const std::uint32_t shape = GANTRY_FACT_SHORT_X | GANTRY_FACT_LONG_Y | GANTRY_FACT_LONG_Z;
  return always | (kernel.uses_groups ? std::uint32_t{GANTRY_FACT_LOCAL_SIZE} : shape);
}

std::string Compiler::compile(const gantry_compile_request& request) {
  return compile_kernel(request);
}

std::string Compiler::host() { return to_string(host_target()); }

std::vector<sdk::CodeTarget> Compiler::resolve(const sdk::Tokens& tokens) {
  const Target target = parse_target(fmt::format("{}", fmt::join(tokens, "-")));
  if (!MachineCodeGenerator{target}.knows_processor()) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                fmt::format("'tune_{}' names no {} processor", target.tune, tokens.front()));
  }
  return {{.text = to_string(target),
           .features = kKernelFeatures,
           .max_group_size = kMaxGroupSize,
           .local_memory = kMaxLocalMemory}};
}

// The most extensions, and then the right tuning.
std::uint32_t Compiler::fit(std::string_view built, std::string_view device) {
  const Target code = parse_target(built);
  const Target processor = parse_target(device);
  if (code.architecture != processor.architecture ||
      (code.extensions & ~processor.extensions) != 0 || (code.use_simd && !processor.use_simd)) {
    return 0;
  }
  return 1 + (code.use_simd ? 32 : 0) + 2 * std::popcount(code.extensions) +
         (code.tune == processor.tune ? 1 : 0);
}

std::string Compiler::emit(const gantry_emit_request& request) {
  using Form = MachineCodeGenerator::Form;
  const std::string_view kind = request.kind;
  if (kind == "header") return emit_header(request);
  if (kind == "llvm") return emit_object(request, Form::Llvm);
  return emit_object(request, kind == "asm" ? Form::Assembly : Form::Object);
}

}  // namespace gantry::cpu
