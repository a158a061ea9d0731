#include "compiler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "dialect.hpp"
#include "gantry/ir/builtins.hpp"
#include "gantry/ir/gpu/lower.hpp"
#include "gantry/ir/gpu/private_memory.hpp"
#include "gantry/ir/gpu/rewrite.hpp"
#include "gantry/ir/serialize.hpp"
#include "gantry/support/text.hpp"
#include "nvrtc.hpp"

namespace gantry::cuda {
namespace {

constexpr std::string_view kCapabilityPrefix = "cuda_capability_";
constexpr int kOldestCapability = 50;
constexpr std::uint32_t kThreadsPerBlock = 1024;
constexpr int kUsualCapability = 75;  // The oldest that every NVRTC knows.

int capability_in(std::string_view token) {
  const auto number = support::parse_unsigned(token.substr(kCapabilityPrefix.size()));
  if (!number || *number < kOldestCapability || *number >= 1000) {
    throw Error(
        GANTRY_ERROR_INVALID_ARGUMENT,
        fmt::format("'{}' names no compute capability; 9.0 is {}90", token, kCapabilityPrefix));
  }
  return static_cast<int>(*number);
}

// What a block may opt in to. PTX, and a cubin for 8.0, also run on later GPUs that have less.
std::uint64_t shared_memory_for(int capability, gantry_code_form form) {
  const auto kibibytes = [&]() -> std::uint64_t {
    if (capability < 80) return capability < 70 ? 48 : 64;
    if (form == GANTRY_CODE_INTERMEDIATE) return 99;
    return capability == 90 || capability / 10 == 10 ? 227 : 99;
  };
  return kibibytes() << 10;
}

ir::GpuTarget gpu_target() {
  return {.builtins = &ir::portable_builtins(),
          .is_native = has_builtin,
          .max_static_local_memory = std::uint64_t{48} * 1024,
          .holds_constants = [](const ir::Module& /*prepared*/) { return true; },
          .saturates_f32_to_i32 = true,
          .has_opaque_functions = true};
}

// Left alone, a byte of a word becomes a float through a shift and a mask, or through a slow
// conversion. A permutation and a conversion of the whole word are faster.
void permute_bytes_for_floats(ir::Function& kernel) {
  using ir::Op;
  const ir::Function source = kernel;
  const ir::Definitions definitions(source);
  const auto expand = [&](ir::Builder& builder, const ir::Instruction& step) -> ir::Expansion {
    if (step.op != Op::UnsignedToFloat && step.op != Op::SignedToFloat) return std::nullopt;
    const ir::Instruction* origin = definitions[step.operands[0]];
    const bool is_extended = origin != nullptr && origin->op == Op::ZeroExtend;
    if (!is_extended && step.op == Op::SignedToFloat) return std::nullopt;
    const auto byte = ir::as_byte_of_word(source, definitions,
                                          is_extended ? origin->operands[0] : step.operands[0]);
    if (!byte) return std::nullopt;
    const ir::Value place = builder.constant(ir::Type::I32, byte->place);
    const ir::Value number =
        builder.append({.op = Op::Builtin, .operands = {byte->word, place}, .name = "byte_of_word"},
                       ir::Type::I32);
    return std::vector{builder.convert(Op::UnsignedToFloat, number, source.type_of(step.result()))};
  };
  ir::expand_instructions(kernel, expand);
}

ir::GpuKernel lower(const ir::Module& program, const gantry_kernel_info& info,
                    const gantry_facts& facts) {
  ir::GpuKernel kernel = ir::lower_for_gpu(program, info, facts, gpu_target());
  ir::check_private_memory(kernel);
  permute_bytes_for_floats(kernel.module.functions.front());
  return kernel;
}

// A short kernel's time is mostly that of starting it, which in a graph can overlap the end of the
// one before. It gives up `restrict`, with which loads could move above the wait.
void allow_early_start(ir::GpuKernel& kernel, const gantry_compile_request& request,
                       int capability) {
  constexpr int kFirstOverlappingCapability = 90;
  const std::uint32_t known = request.facts->known;
  const bool is_small =
      !request.kernel->uses_groups && known != 0 && (known & GANTRY_FACT_LARGE_RANGE) == 0;
  const auto loops = [](const ir::Instruction& one) { return contains(one, ir::Op::Loop); };
  if (capability < kFirstOverlappingCapability || !is_small ||
      std::ranges::any_of(kernel.function().body.instructions, loops)) {
    return;
  }
  kernel.interface.awaits_predecessor = true;
  for (ir::Slot& slot : kernel.interface.slots) slot.is_restrict = false;
}

std::vector<std::string> nvrtc_options(const Target& target, bool relaxed_math) {
  std::vector<std::string> options{"--disable-warnings"};
  if (target.nvrtc_major >= 13) options.emplace_back("--minimal");  // It compiles sooner.
  if (target.is_debug) options.emplace_back("--device-debug");
  if (target.is_profile) options.emplace_back("--generate-line-info");
  if (relaxed_math) {
    // Not --use_fast_math, whose `pow` refuses the negative bases that OpenCL still allows.
    options.insert(options.end(), {"--ftz=true", "--prec-div=false", "--prec-sqrt=false"});
  } else {
    options.emplace_back("--fmad=false");
  }
  return options;
}

std::string compile_with(const Nvrtc& nvrtc, const ir::GpuKernel& kernel, const char* name) {
  return nvrtc
      .compile(print_source(kernel), ir::entry_name(name) + ".cu",
               nvrtc_options(nvrtc.target(), kernel.module.relaxed_math))
      .code;
}

}  // namespace

sdk::CompilerDescription Compiler::describe() const {
  return {.backend = "cuda",
          .is_cacheable = true,
          .tokens = {"cuda_capability_*", "debug", "profile"},
          .kinds = {"source", "asm", "object"}};
}

std::uint32_t Compiler::useful_facts(const gantry_kernel_info& kernel) const noexcept {
  return ir::facts_useful_on_gpu(kernel);
}

std::string Compiler::compile(const gantry_compile_request& request) const {
  const Nvrtc nvrtc = Nvrtc::open(Target::parse(request.target));
  ir::GpuKernel kernel =
      lower(ir::deserialize(sdk::view_of(request.ir)), *request.kernel, *request.facts);
  allow_early_start(kernel, request, nvrtc.target().capability);
  std::string code = compile_with(nvrtc, kernel, request.kernel->name);
  return ir::pack({.interface = std::move(kernel.interface), .code = std::move(code)});
}

// A cubin and PTX for each capability. With none, only PTX, which any later GPU can run.
std::vector<sdk::CodeTarget> Compiler::resolve(const sdk::Tokens& tokens) const {
  std::vector<sdk::CodeTarget> targets;
  const auto add = [&](int capability, gantry_code_form form) {
    std::string text =
        fmt::format("{}_{}", form == GANTRY_CODE_BINARY ? "sm" : "compute", capability);
    for (const std::string& token : tokens) {
      if (!token.starts_with(kCapabilityPrefix)) text += ',' + token;
    }
    targets.push_back({text, form, kKernelFeatures, static_cast<std::uint32_t>(capability),
                       kThreadsPerBlock, shared_memory_for(capability, form)});
  };
  for (const std::string& token : tokens) {
    if (!token.starts_with(kCapabilityPrefix)) continue;
    add(capability_in(token), GANTRY_CODE_BINARY);
    add(capability_in(token), GANTRY_CODE_INTERMEDIATE);
  }
  if (targets.empty()) add(kUsualCapability, GANTRY_CODE_INTERMEDIATE);
  return targets;
}

// A cubin runs on later minor versions, and PTX on all that is later. Any cubin beats any PTX.
std::uint32_t Compiler::fit(std::string_view built, std::string_view device) const {
  const Target code = Target::parse(built);
  const int capability = Target::parse(device).capability;
  if (code.capability > capability) return 0;
  if (code.is_ptx) return code.capability;
  return code.capability / 10 == capability / 10 ? 1000 + code.capability : 0;
}

std::string Compiler::emit(const gantry_emit_request& request) const {
  const std::string_view kind = request.kind;
  const ir::Module program = ir::deserialize(sdk::view_of(request.ir));
  Target target = Target::parse(request.target);
  target.is_ptx = kind == "asm";
  return sdk::emit_each(request, [&](const gantry_kernel_info& info) {
    const ir::GpuKernel kernel = lower(program, info, sdk::kNoFacts);
    if (kind == "source") return print_source(kernel);
    std::string code = compile_with(Nvrtc::open(target), kernel, info.name);
    if (target.is_ptx) std::erase(code, '\0');
    return code;
  });
}

}  // namespace gantry::cuda
