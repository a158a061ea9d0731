// Cuts a long kernel into functions of bounded size. Several of LLVM's passes take quadratic time
// in the size of a function, which a kernel of a thousand lines already feels.
#pragma once

#include <span>
#include <vector>

#include "codegen/simd.hpp"

namespace gantry::cpu {

using Run = std::span<const ir::Instruction* const>;

class Outliner {
 public:
  Outliner(Simd& simd, const ir::Function& kernel);

  // Calls `emit` on each instruction, none of which is a BreakIf.
  void emit_in_pieces(Run run, llvm::function_ref<void(const ir::Instruction&)> emit);
  // Calls `emit`, which emits `run` in loops of its own, as one piece if that is short enough.
  void emit_loops(Run run, Simd::Action emit);

  // Once the function is complete, moves each piece into a function of its own.
  void extract_pieces();

 private:
  void emit_piece(Simd::Action emit);

  Simd& simd_;
  bool is_cutting_;  // The kernel is long, and this is not inside a piece.
  std::vector<std::vector<llvm::BasicBlock*>> pieces_;
};

}  // namespace gantry::cpu
