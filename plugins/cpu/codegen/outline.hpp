// Cuts a long kernel into functions of bounded size. Several of LLVM's passes take quadratic time
// in the size of a function, which a kernel of a thousand lines already feels.
#pragma once

#include <span>
#include <vector>

#include "codegen/simd.hpp"

namespace gantry::cpu {

class Outliner {
 public:
  using Step = std::span<const ir::Instruction>;

  Outliner(Simd& simd, const ir::Function& kernel);

  // Whether the kernel is long, and this is not inside a piece.
  bool is_cutting() const { return is_cutting_; }

  // Calls `emit` on each step. A step is instructions that stay together: one, or a barrier region.
  void emit_in_pieces(llvm::ArrayRef<Step> steps, llvm::function_ref<void(std::size_t step)> emit);

  // Once the function is complete, moves each piece into a function of its own.
  void extract_pieces();

 private:
  void emit_piece(Simd::Action emit);

  Simd& simd_;
  bool is_cutting_;
  std::vector<std::vector<llvm::BasicBlock*>> pieces_;
};

}  // namespace gantry::cpu
