// `break`, `continue` and `return` as conditions: the IR leaves a block only at its end.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "emitter.hpp"

namespace gantry::frontend {

enum Jump : std::uint8_t { kBreak = 1, kContinue = 2, kReturn = 4 };
using JumpSet = unsigned;

constexpr std::array kJumps = {kBreak, kContinue, kReturn};
constexpr JumpSet kAnyJump = kBreak | kContinue | kReturn;

// A condition that is either known now or held in a Bool.
using Flag = std::variant<bool, Value>;

Value value_of(Emitter& emit, Flag flag);
Flag either(Emitter& emit, Flag left, Flag right);

// Whether the code just lowered ended by each jump.
class Flow {
 public:
  Flag& operator[](Jump jump) { return flags_[jump / 2]; }
  Flag operator[](Jump jump) const { return flags_[jump / 2]; }

  // Whether it ended by one of `jumps`.
  Flag any_of(Emitter& emit, JumpSet jumps) const;

 private:
  std::array<Flag, kJumps.size()> flags_{};
};

using Arm = std::function<Flow()>;

// Emits an If, or nothing if neither arm needs one. Here and below, the flags of the result are
// only meaningful for the jumps in `needed`.
Flow emit_branch(Emitter& emit, Flag condition, JumpSet needed, const Arm& if_true,
                 const Arm& if_false);

// Emits `instruction`, a Switch with its cases, with one block for each arm.
Flow emit_switch(Emitter& emit, ir::Instruction instruction, JumpSet needed,
                 std::span<const Arm> arms);

}  // namespace gantry::frontend
