// What a GPU backend's compiler tells its launcher: the layout of a kernel's argument block.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gantry/ir/op.hpp"
#include "gantry/ir/type.hpp"

namespace gantry::ir {

// One scalar or address in the argument block. A kernel has slots only for what it reads.
struct Slot {
  enum class Source : std::uint16_t {
    Value,        // The scalar at byte `within` of parameter `index`.
    Buffer,       // The address of parameter `index`.
    Constants,    // The address of a device copy of KernelInterface::constants.
    LocalOffset,  // Where local parameter `index` starts in the dynamic block.
    // These four are of the whole launch, on axis `index`.
    GlobalOffset,
    GlobalSize,
    GroupCount,
    WorkDimensions,
    FirstGroup,  // The id, on axis `index`, of the first group of one dispatch.
    // The half at byte `within` of (2^64 - 1) / d, where d is term `index` or its absolute value.
    Reciprocal,
    SignedReciprocal,
  };

  Source source = Source::Value;
  Type type = Type::I32;
  bool is_restrict = false;  // A buffer that may be declared `restrict`.
  std::uint32_t index = 0;
  std::uint32_t within = 0;
  std::uint32_t offset = 0;  // In the block.

  bool operator==(const Slot&) const = default;
};

// One step of a formula that the host computes for each launch.
struct Term {
  Op op = Op::Constant;  // That, Argument, or an operation on integers.
  Type type = Type::I32;
  std::uint16_t operand_count = 0;
  std::array<std::uint32_t, 3> operands{};  // Earlier terms.
  std::uint64_t bits = 0;                   // Of a constant.
  Slot input;                               // What an Argument reads.

  bool operator==(const Term&) const = default;
};

// Everything in the dynamic block of local memory starts on a multiple of this.
inline constexpr std::uint32_t kLocalAlignment = 16;

struct KernelInterface {
  // Widest first, so each is aligned and nothing is padded. Addresses take 8 bytes.
  std::vector<Slot> slots;
  std::uint32_t block_size = 0;
  std::vector<Term> terms;
  // The most groups that one dispatch may have on each axis.
  std::array<std::uint32_t, 3> max_groups{};
  // How many work-items along x each thread runs.
  std::uint32_t row_length = 1;
  // Local memory whose size the launch gives: `dynamic_start` bytes, then the local arguments.
  bool has_dynamic_block = false;
  std::uint64_t dynamic_start = 0;
  // The code itself waits for the launch before it, so it may be started before that has ended.
  bool awaits_predecessor = false;
  std::string constants;  // Program-scope data that the code does not hold.

  bool operator==(const KernelInterface&) const = default;
};

// What crosses from a backend's `compile` to its `load`.
struct CompiledKernel {
  KernelInterface interface;
  std::string code;  // Source or a binary, as the backend likes.
};

std::string pack(const CompiledKernel& kernel);
// Throws an Error if `bytes` are cut short or of another version.
CompiledKernel unpack(std::string_view bytes);

// The identifier that generated code gives a kernel: a prefix, then the name's ASCII letters and
// digits, so that profilers show something familiar.
std::string entry_name(std::string_view kernel_name);

}  // namespace gantry::ir
