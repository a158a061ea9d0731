#include "compiler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "dialect.hpp"
#include "gantry/ir/analysis/variation.hpp"
#include "gantry/ir/builtins.hpp"
#include "gantry/ir/gpu/lower.hpp"
#include "gantry/ir/gpu/private_memory.hpp"
#include "gantry/ir/gpu/rewrite.hpp"
#include "gantry/ir/serialize.hpp"
#include "gantry/ir/walk.hpp"
#include "gantry/names.hpp"
#include "gantry/support/text.hpp"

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

// OpenCL promises only 8 constant objects and 64 KiB. So constant parameters are passed as global
// ones, and tables stay in constant memory only where no pointer could be to either.
bool fits_constant_memory(const ir::Module& prepared) {
  constexpr std::size_t kTinyBytes = 256;
  std::size_t size = 0;
  for (const ir::Constant& table : prepared.constants) size += table.bytes.size();
  return prepared.constants.size() <= 8 && size <= std::size_t{32} * 1024 &&
         std::ranges::count(prepared.functions.front().parameters, GANTRY_PARAMETER_CONSTANT,
                            &ir::Parameter::kind) == 0 &&
         (size <= kTinyBytes || reads_constants_in_step(prepared.functions.front()));
}

// A whole group's private memory is on one thread's stack.
void check_stack_use(const ir::GpuKernel& kernel, const gantry_facts& facts) {
  constexpr std::uint64_t kMostBytes = std::uint64_t{4} << 20;
  constexpr std::uint64_t kUsualGroup = 256;
  const auto& local = facts.local_size;
  const bool knows_group = (facts.known & GANTRY_FACT_LOCAL_SIZE) != 0;
  const std::uint64_t items =
      knows_group ? std::uint64_t{local[0]} * local[1] * local[2] : kUsualGroup;
  ir::check_private_memory(
      kernel, kMostBytes / items,
      fmt::format("an OpenCL driver for the processor gives a work-item in groups of {}; use a "
                  "smaller local size, or the cpu backend",
                  items));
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
  const std::vector<std::string_view> target = support::split(request.target, ',');
  const auto has = [&](std::string_view ability) {
    return std::ranges::count(target, ability) != 0;
  };
  ir::GpuKernel kernel =
      ir::lower_for_gpu(ir::deserialize(sdk::view_of(request.ir)), *request.kernel, *request.facts,
                        {.builtins = &ir::portable_builtins(),
                         .is_native = has_builtin,
                         .holds_constants = fits_constant_memory,
                         .has_opaque_functions = !has(kOnProcessor)});
  if (has(kOnProcessor)) {
    check_stack_use(kernel, *request.facts);
    hide_nans(kernel.module.functions.front());
  } else {
    ir::check_private_memory(kernel);
  }

  std::string options = "-cl-std=CL1.2 -w";
  if (has(kDebug)) options += " -cl-opt-disable";
  if (kernel.module.relaxed_math) {
    options += " -cl-fast-relaxed-math";
  } else if (has(kRoundedDivision)) {
    options += " -cl-fp32-correctly-rounded-divide-sqrt";
  }
  std::string source =
      fmt::format("{}{}\n{}", kOptionsComment, options, print_source(kernel, has(kFusedFloats)));
  return ir::pack({.interface = std::move(kernel.interface), .code = std::move(source)});
}

std::vector<sdk::CodeTarget> Compiler::resolve(const sdk::Tokens& tokens) const {
  std::uint64_t features = GANTRY_FEATURE_ATOMICS;
  for (const auto& [feature, token] : kFeatureTokens) {
    if (std::ranges::count(tokens, token) != 0) features |= feature;
  }
  return {{"opencl", GANTRY_CODE_INTERMEDIATE, features}};
}

std::string Compiler::emit(const gantry_emit_request& request) const {
  return sdk::emit_each(request, [&](const gantry_kernel_info& kernel) {
    return ir::unpack(compile(sdk::compile_request(request, kernel))).code;
  });
}

}  // namespace gantry::opencl
