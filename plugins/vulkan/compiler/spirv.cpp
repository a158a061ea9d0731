#include "compiler/spirv.hpp"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <utility>

namespace gantry::vulkan {
namespace {

constexpr std::size_t kHeaderWords = 5;

void append(Spirv& code, spv::Op op, std::span<const std::uint32_t> operands) {
  code.push_back(static_cast<std::uint32_t>(operands.size() + 1) << spv::WordCountShift | op);
  code.insert(code.end(), operands.begin(), operands.end());
}

// Instructions for three sections of a module.
struct Additions {
  Spirv capabilities;
  Spirv modes;
  Spirv decorations;
};

Additions strict_float_additions(std::span<const SpirvInstruction> instructions,
                                 const Target& target) {
  Additions added;
  std::uint32_t entry = 0;
  for (const auto& [op, operands] : instructions) {
    if (op == spv::OpEntryPoint) entry = operands[1];
    if (op == spv::OpExtInst && operands[3] == GLSLstd450Fma) {
      append(added.decorations, spv::OpDecorate, Spirv{operands[1], spv::DecorationNoContraction});
    }
  }
  const auto ask = [&](spv::Capability capability, spv::ExecutionMode mode, Widths widths) {
    if (widths != 0) append(added.capabilities, spv::OpCapability, Spirv{capability});
    for (const Widths width : kFloatWidths) {
      if ((widths & width) != 0)
        append(added.modes, spv::OpExecutionMode, Spirv{entry, mode, width});
    }
  };
  ask(spv::CapabilitySignedZeroInfNanPreserve, spv::ExecutionModeSignedZeroInfNanPreserve,
      target.keeps_specials);
  ask(spv::CapabilityDenormPreserve, spv::ExecutionModeDenormPreserve, target.keeps_subnormals);
  ask(spv::CapabilityRoundingModeRTE, spv::ExecutionModeRoundingModeRTE, target.rounds_to_nearest);
  return added;
}

}  // namespace

std::vector<SpirvInstruction> instructions_of(const Spirv& code) {
  std::vector<SpirvInstruction> instructions;
  for (std::span rest = std::span(code).subspan(kHeaderWords); !rest.empty();) {
    const std::uint32_t length = rest.front() >> spv::WordCountShift;
    instructions.push_back(
        {static_cast<spv::Op>(rest.front() & spv::OpCodeMask), rest.subspan(1, length - 1)});
    rest = rest.subspan(length);
  }
  return instructions;
}

// Generated code has one instruction of each of the three kinds at least.
Spirv with_strict_floats(const Spirv& code, const Target& target) {
  const std::vector<SpirvInstruction> instructions = instructions_of(code);
  Additions added = strict_float_additions(instructions, target);
  Spirv strict(code.begin(), code.begin() + kHeaderWords);
  const auto move_in = [&](Spirv& section) {
    std::ranges::copy(std::exchange(section, {}), std::back_inserter(strict));
  };
  for (const auto& [op, operands] : instructions) {
    if (op == spv::OpCapability) move_in(added.capabilities);
    if (op == spv::OpExecutionMode) move_in(added.modes);
    if (op == spv::OpDecorate) move_in(added.decorations);
    append(strict, op, operands);
  }
  return strict;
}

}  // namespace gantry::vulkan
