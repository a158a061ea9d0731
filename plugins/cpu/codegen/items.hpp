// Emits instructions for one vector of work-items.
//
// Control flow on a uniform condition stays control flow. On any other it narrows the mask, and
// code that no lane needs is jumped over, so some lane is always active: a uniform load or a
// uniform loop under a mask is then as safe as it is for that lane.
#pragma once

#include <span>
#include <vector>

#include "codegen/access.hpp"
#include "codegen/addresses.hpp"
#include "codegen/frame.hpp"
#include "codegen/outline.hpp"

namespace gantry::cpu {

class ItemEmitter {
 public:
  ItemEmitter(Simd& simd, const Subject& subject, Frame& frame, Outliner& outliner);

  // Anything but a barrier, a BreakIf, or what holds a barrier.
  void emit(const ir::Instruction& instruction, Mask mask);
  void emit(llvm::ArrayRef<const ir::Instruction*> run, Mask mask);

  // What `value` was when it was last emitted or set.
  Lanes& operator[](ir::Value value) { return lanes_[index_of(value)]; }
  // `source`, in the form that `destination` holds it in.
  Lanes passed_to(ir::Value destination, ir::Value source) {
    return addresses_.passed_to(destination, source, (*this)[source]);
  }

  // From lane to lane. With one lane, everything is uniform.
  ir::Step step_of(ir::Value value) const {
    return simd_.width() == 1 ? ir::Step{} : subject_.variation.along(0, value);
  }

  // Branches on the uniform operand of an If or Switch, and calls `emit_arm` in each branch.
  void branch(const ir::Instruction& instruction,
              llvm::function_ref<void(const ir::Block&)> emit_arm);

 private:
  // Values that control flow chooses, while it does.
  struct Merge {
    std::span<const ir::Value> values;
    std::vector<Slot> slots;
  };

  // instructions.cpp
  void emit(std::span<const ir::Instruction> instructions, Mask mask);
  Lanes pure(const ir::Instruction& instruction);
  Access access_of(const ir::Instruction& instruction, ir::Type type, std::size_t count, Mask mask);
  void set_loaded(ir::Value result, llvm::Value* loaded);
  void emit_memory(const ir::Instruction& instruction, Mask mask);

  // control.cpp
  Merge begin_merge(std::span<const ir::Value> values);
  void supply(const Merge& merge, std::span<const ir::Value> sources, Mask mask = nullptr);
  void end_merge(const Merge& merge);
  void emit_arm(const ir::Block& arm, const Merge& results, Mask mask, Mask blend);
  Values arm_conditions(const ir::Instruction& instruction);
  void emit_branch(const ir::Instruction& instruction, Mask mask);
  void emit_divergent_branch(const ir::Instruction& instruction, const Merge& results, Mask mask);
  void emit_loop(const ir::Instruction& loop, Mask mask);
  void emit_unmasked_iterations(const ir::Block& body, const Merge& parameters);

  Simd& simd_;
  const Subject& subject_;
  Frame& frame_;
  Outliner& outliner_;
  Addresses addresses_;
  std::vector<Lanes> lanes_;
  // A branch or loop may get a second copy, with no mask, unless this many around it have.
  static constexpr unsigned kMostUnmaskedCopies = 3;
  unsigned unmasked_copies_ = 0;
};

}  // namespace gantry::cpu
