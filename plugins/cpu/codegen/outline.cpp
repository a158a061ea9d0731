#include "codegen/outline.hpp"

#include <llvm/Transforms/Utils/CodeExtractor.h>

#include "gantry/error.hpp"

namespace gantry::cpu {
namespace {

// In the units of `weight_of`.
constexpr std::size_t kLongKernel = 2000;
constexpr std::size_t kLongestPiece = 500;
constexpr std::size_t kShortestPiece = 50;
constexpr std::size_t kLongestWholeLoop = 6000;

// Roughly LLVM's work on an instruction, where an addition is 1.
std::size_t weight_of(const ir::Instruction& instruction) {
  if (instruction.op == ir::Op::Barrier) return 50;  // The loops that follow it.
  std::size_t weight = instruction.op == ir::Op::Loop ? 50 : is_pure(instruction.op) ? 1 : 5;
  for (const ir::Block& block : instruction.blocks) {
    for (const ir::Instruction& nested : block.instructions) weight += weight_of(nested);
  }
  return weight;
}

// A piece has one way out, so a loop's exit fits in none.
std::size_t weight_in_piece(Outliner::Step step) {
  std::size_t weight = 0;
  for (const ir::Instruction& instruction : step) {
    weight += instruction.op == ir::Op::BreakIf ? kLongestPiece + 1 : weight_of(instruction);
  }
  return weight;
}

// To cut a loop is to put calls into it, and to pass its values through memory on every trip.
bool stays_whole(Outliner::Step step) {
  const auto has = [&](ir::Op op) {
    return std::ranges::count(step, op, &ir::Instruction::op) > 0;
  };
  return has(ir::Op::Loop) && !has(ir::Op::BreakIf) && weight_in_piece(step) <= kLongestWholeLoop;
}

bool is_long_kernel(const ir::Function& kernel) {
  std::size_t weight = 0;
  for (const ir::Instruction& instruction : kernel.body.instructions) {
    if (!instruction.operands.empty() || !is_pure(instruction.op)) weight += weight_of(instruction);
  }
  return weight > kLongKernel;
}

// LLVM keeps in registers only what is allocated in a function's first block.
void hoist_slots(llvm::BasicBlock& from, llvm::Function& piece) {
  for (llvm::Instruction& slot : llvm::make_early_inc_range(from)) {
    if (llvm::isa<llvm::AllocaInst>(slot)) slot.moveBefore(piece.getEntryBlock().getTerminator());
  }
}

// Pointers are made from their roots where they are used, so a root is all that a piece is given.
void inherit_aliasing(llvm::Function& piece) {
  const auto& call = llvm::cast<llvm::CallInst>(*piece.user_back());
  for (llvm::Argument& parameter : piece.args()) {
    const auto* const root =
        llvm::dyn_cast<llvm::Argument>(call.getArgOperand(parameter.getArgNo()));
    if (root != nullptr && root->hasNoAliasAttr()) parameter.addAttr(llvm::Attribute::NoAlias);
  }
}

}  // namespace

Outliner::Outliner(Simd& simd, const ir::Function& kernel)
    : simd_(simd), is_cutting_(is_long_kernel(kernel)) {}

void Outliner::emit_in_pieces(llvm::ArrayRef<Step> steps,
                              llvm::function_ref<void(std::size_t)> emit) {
  for (std::size_t begin = 0, end = 0; begin < steps.size(); begin = end) {
    std::size_t weight = 0;
    while (is_cutting_ && end < steps.size() &&
           weight + weight_in_piece(steps[end]) <= kLongestPiece) {
      weight += weight_in_piece(steps[end++]);
    }
    // A step that is too long for a piece is cut up further in.
    if (end == begin && is_cutting_ && stays_whole(steps[begin])) weight = kLongestPiece;
    end = std::max(end, begin + 1);
    const auto emit_steps = [&] {
      for (std::size_t step = begin; step < end; ++step) emit(step);
    };
    if (weight >= kShortestPiece) {
      emit_piece(emit_steps);
    } else {
      emit_steps();
    }
  }
}

// A piece's blocks are those that are made while it is emitted.
void Outliner::emit_piece(Simd::Action emit) {
  llvm::BasicBlock* const first = simd_.new_block();
  simd_.jump_into(first);
  is_cutting_ = false;
  simd_.put_slots_in(first);
  emit();
  simd_.put_slots_in(nullptr);
  is_cutting_ = true;
  std::vector<llvm::BasicBlock*>& blocks = pieces_.emplace_back();
  for (llvm::BasicBlock* block = first; block != nullptr; block = block->getNextNode()) {
    blocks.push_back(block);
  }
  simd_.jump_into(simd_.new_block());
}

void Outliner::extract_pieces() {
  if (pieces_.empty()) return;
  llvm::Function& function = *pieces_.front().front()->getParent();
  const llvm::CodeExtractorAnalysisCache cache{function};
  for (const std::vector<llvm::BasicBlock*>& blocks : pieces_) {
    llvm::CodeExtractor extractor{blocks,  nullptr, false, nullptr,
                                  nullptr, nullptr, false, /*AllowAlloca=*/true};
    llvm::Function* const piece = extractor.extractCodeRegion(cache);
    if (piece == nullptr)
      throw Error(GANTRY_ERROR_INTERNAL, "the CPU backend could not divide a long kernel");
    piece->addFnAttr(llvm::Attribute::NoInline);
    hoist_slots(*blocks.front(), *piece);
    inherit_aliasing(*piece);
  }
}

}  // namespace gantry::cpu
