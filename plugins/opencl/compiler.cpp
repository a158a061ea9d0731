#include "compiler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "code.hpp"
#include "dialect.hpp"
#include "gantry/ir/analysis/variation.hpp"
#include "gantry/ir/builtins.hpp"
#include "gantry/ir/gpu/lower.hpp"
#include "gantry/ir/gpu/private_memory.hpp"
#include "gantry/ir/gpu/rewrite.hpp"
#include "gantry/ir/serialize.hpp"
#include "gantry/ir/walk.hpp"
#include "gantry/names.hpp"
#include "target.hpp"

namespace gantry::opencl {
namespace {

constexpr auto kFeatureTokens = std::to_array<Named<gantry_feature>>({
    {GANTRY_FEATURE_FP64, "cl_doubles"},
    {GANTRY_FEATURE_FP16, "cl_half"},
    {GANTRY_FEATURE_INT64_ATOMICS, "cl_atomics64"},
});

// A GPU's constant memory serves one address at a time.
bool reads_constants_in_step(const ir::Function& kernel) {
  const ir::Variation variation(kernel);
  bool is_in_step = true;
  for_each_instruction(kernel.body, [&](const ir::Instruction& load) {
    if (load.op == ir::Op::Load && kernel.type_of(load.operands[0]) == ir::Type::ConstantPointer) {
      is_in_step &= variation.is_uniform(load.operands[0]);
    }
  });
  return is_in_step;
}

// OpenCL promises only 8 constant objects and 64 KiB, and its embedded profile 1 KiB. So constant
// parameters are passed as global ones, and tables stay in constant memory only where no pointer
// could be to either.
bool fits_constant_memory(const ir::Module& prepared) {
  constexpr std::size_t kTinyBytes = 256;
  std::size_t size = 0;
  for (const ir::Constant& table : prepared.constants) size += table.bytes.size();
  return prepared.constants.size() <= 8 && size <= std::size_t{32} * 1024 &&
         std::ranges::count(prepared.functions.front().parameters, GANTRY_PARAMETER_CONSTANT,
                            &ir::Parameter::kind) == 0 &&
         (size <= kTinyBytes || reads_constants_in_step(prepared.functions.front()));
}

// AMD's GPUs count the work-items of an axis in 32 bits.
std::array<std::uint32_t, 3> max_groups_for(const gantry_facts& facts) {
  constexpr std::uint32_t kWidestGroup = 8192;
  std::array<std::uint32_t, 3> most = ir::kUsualMaxGroups;
  if ((facts.known & GANTRY_FACT_SMALL_IDS) == 0) most[0] = UINT32_MAX / kWidestGroup;
  return most;
}

// OpenCL promises only this many bytes for all of a kernel's arguments.
bool fits_arguments(const ir::KernelInterface& interface, const Target& target) {
  const std::uint64_t pointers =
      std::ranges::count_if(interface.slots, is_buffer) + (interface.has_dynamic_block ? 1 : 0);
  return 8 * pointers + interface.block_size <= (target.is_embedded ? 256 : 1024);
}

// The most work-items whose private memory fits `stack`. Throws unless that is enough for the
// kernel's own groups or, if only the launch knows those, for a group of one.
std::uint32_t items_on_stack(const ir::GpuKernel& kernel, std::uint64_t stack) {
  const auto [x, y, z] = kernel.local_size;
  const std::uint64_t items = std::max<std::uint64_t>(std::uint64_t{x} * y * z, 1);
  ir::check_private_memory(
      kernel, stack / items,
      fmt::format("an OpenCL driver for the processor gives a work-item in groups of {}; use {}the "
                  "cpu backend",
                  items, items > 1 ? "a smaller local size, or " : ""));
  std::uint64_t bytes = 0;
  for (const ir::Variable& variable : kernel.function().variables) {
    if (variable.pointer_type == ir::Type::PrivatePointer) bytes += variable.size;
  }
  return static_cast<std::uint32_t>(stack / std::max<std::uint64_t>(bytes, 1));
}

// PoCL folds a built-in of a constant NaN into nothing, and drops the code that follows.
void hide_nans(ir::Function& kernel) {
  ir::expand_instructions(
      kernel, [](ir::Builder& builder, const ir::Instruction& constant) -> ir::Expansion {
        if (constant.op != ir::Op::Constant) return std::nullopt;
        const ir::Type type = builder.type_of(constant.result());
        const std::uint64_t bits = constant.immediate;
        const bool is_nan = type == ir::Type::F32
                                ? std::isnan(std::bit_cast<float>(static_cast<std::uint32_t>(bits)))
                                : type == ir::Type::F64 && std::isnan(std::bit_cast<double>(bits));
        if (!is_nan) return std::nullopt;
        const unsigned size = byte_size(type);
        const ir::Value memory = builder.variable({.name = "nan", .size = size, .alignment = size});
        builder.store(memory, builder.constant(type, bits));
        return std::vector{builder.append(
            {.op = ir::Op::Load, .operands = {memory}, .immediate = size, .is_volatile = true},
            type)};
      });
}

std::string build_options_for(const Target& target, bool relaxed_math) {
  std::string options = "-cl-std=CL1.2 -w";
  if (target.is_debug) options += " -cl-opt-disable";
  if (relaxed_math) return options + " -cl-fast-relaxed-math";
  return target.rounds_division ? options + " -cl-fp32-correctly-rounded-divide-sqrt" : options;
}

Code generate(const gantry_compile_request& request) {
  const Target target = Target::parse(request.target);
  const bool is_on_processor = target.group_stack != 0;
  ir::GpuKernel kernel =
      ir::lower_for_gpu(ir::deserialize(sdk::view_of(request.ir)), *request.kernel, *request.facts,
                        {.builtins = &ir::portable_builtins(),
                         .is_native = has_builtin,
                         .max_groups = max_groups_for(*request.facts),
                         .holds_constants = target.is_embedded ? nullptr : fits_constant_memory,
                         .has_opaque_functions = !is_on_processor});
  Signature signature{.interface = kernel.interface,
                      .has_block_in_memory = !fits_arguments(kernel.interface, target)};
  if (is_on_processor) {
    signature.max_group_size = items_on_stack(kernel, target.group_stack);
    hide_nans(kernel.module.functions.front());
  } else {
    ir::check_private_memory(kernel);
  }
  std::string source = fmt::format("{}{}\n{}", kOptionsComment,
                                   build_options_for(target, kernel.module.relaxed_math),
                                   print_source(kernel, signature, target));
  return {std::move(signature), std::move(source)};
}

}  // namespace

sdk::CompilerDescription Compiler::describe() const {
  sdk::CompilerDescription description{
      .backend = "opencl", .is_cacheable = true, .kinds = {"source"}};
  for (const auto& token : kFeatureTokens) description.tokens.push_back(token.name.data());
  return description;
}

std::uint32_t Compiler::useful_facts(const gantry_kernel_info& kernel) const noexcept {
  return ir::facts_useful_on_gpu(kernel);
}

std::string Compiler::compile(const gantry_compile_request& request) const {
  return generate(request).pack();
}

std::vector<sdk::CodeTarget> Compiler::resolve(const sdk::Tokens& tokens) const {
  std::uint64_t features = GANTRY_FEATURE_ATOMICS;
  for (const auto& [feature, token] : kFeatureTokens) {
    if (std::ranges::count(tokens, token) != 0) features |= feature;
  }
  return {{Target().text(), GANTRY_CODE_INTERMEDIATE, features}};
}

std::string Compiler::emit(const gantry_emit_request& request) const {
  return sdk::emit_each(request, [&](const gantry_kernel_info& kernel) {
    return generate(sdk::compile_request(request, kernel)).program;
  });
}

}  // namespace gantry::opencl
