// The part of ItemEmitter that handles branches and loops.
#include "codegen/items.hpp"

namespace gantry::cpu {

ItemEmitter::Merge ItemEmitter::begin_merge(std::span<const ir::Value> values) {
  Merge merge{.values = values};
  for (const ir::Value value : values) {
    merge.slots.push_back(Slot::on_stack(simd_, subject_.kernel.type_of(value), step_of(value)));
  }
  return merge;
}

void ItemEmitter::supply(const Merge& merge, std::span<const ir::Value> sources, Mask mask) {
  for (std::size_t i = 0; i < sources.size(); ++i) {
    merge.slots[i].store(simd_, passed_to(merge.values[i], sources[i]), mask);
  }
}

void ItemEmitter::end_merge(const Merge& merge) {
  for (std::size_t i = 0; i < merge.values.size(); ++i) {
    (*this)[merge.values[i]] = merge.slots[i].load(simd_);
  }
}

void ItemEmitter::emit_arm(const ir::Block& arm, const Merge& results, Mask mask, Mask blend) {
  emit(arm.instructions, mask);
  supply(results, arm.yields, blend);
}

void ItemEmitter::branch(const ir::Instruction& instruction,
                         llvm::function_ref<void(const ir::Block&)> emit_arm) {
  llvm::Value* const selector = (*this)[instruction.operands[0]].first;
  const std::vector<ir::Block>& arms = instruction.blocks;
  if (instruction.op == ir::Op::If) {
    return simd_.if_else(selector, [&] { emit_arm(arms[0]); }, [&] { emit_arm(arms[1]); });
  }

  llvm::SwitchInst* const jump = simd_.CreateSwitch(selector, simd_.new_block());
  llvm::BasicBlock* const after = simd_.new_block();
  for (std::size_t i = 0; i < arms.size(); ++i) {
    const bool is_default = i + 1 == arms.size();
    simd_.SetInsertPoint(is_default ? jump->getDefaultDest() : simd_.new_block());
    if (!is_default) {
      for (const std::uint64_t label : instruction.cases[i]) {
        jump->addCase(simd_.getIntN(selector->getType()->getIntegerBitWidth(), label),
                      simd_.GetInsertBlock());
      }
    }
    emit_arm(arms[i]);
    simd_.CreateBr(after);
  }
  simd_.SetInsertPoint(after);
}

// For each arm, the lanes that choose it, active or not.
Values ItemEmitter::arm_conditions(const ir::Instruction& instruction) {
  llvm::Value* const selector = simd_.vector_of((*this)[instruction.operands[0]]);
  if (instruction.op == ir::Op::If) return {selector, simd_.CreateNot(selector)};

  Values conditions;
  llvm::Value* matched = simd_.splat(simd_.getFalse());
  for (std::size_t i = 0; i + 1 < instruction.blocks.size(); ++i) {
    llvm::Value* condition = simd_.splat(simd_.getFalse());
    for (const std::uint64_t label : instruction.cases[i]) {
      llvm::Value* const wanted = llvm::ConstantInt::get(selector->getType(), label);
      condition = simd_.CreateOr(condition, simd_.CreateICmpEQ(selector, wanted));
    }
    conditions.push_back(condition);
    matched = simd_.CreateOr(matched, condition);
  }
  conditions.push_back(simd_.CreateNot(matched));
  return conditions;
}

void ItemEmitter::emit_branch(const ir::Instruction& instruction, Mask mask) {
  const Merge results = begin_merge(instruction.results);
  if (step_of(instruction.operands[0]).is_uniform()) {
    branch(instruction, [&](const ir::Block& arm) { emit_arm(arm, results, mask, nullptr); });
  } else {
    emit_divergent_branch(instruction, results, mask);
  }
  end_merge(results);
}

void ItemEmitter::emit_divergent_branch(const ir::Instruction& instruction, const Merge& results,
                                        Mask mask) {
  const std::vector<ir::Block>& arms = instruction.blocks;
  llvm::BasicBlock* const after = simd_.new_block();

  // A bounds guard lets all lanes through nearly every time: that case gets a copy with no mask.
  const Unanimity unanimity = (*this)[instruction.operands[0]].unanimity;
  if (unanimity && mask == nullptr && unmasked_copies_ < kMostUnmaskedCopies) {
    ++unmasked_copies_;
    for (const bool truth : {true, false}) {
      llvm::Value* const all_agree = truth ? unanimity.all_true : unanimity.all_false;
      if (all_agree == simd_.getFalse()) continue;
      simd_.leave_if(all_agree, after,
                     [&] { emit_arm(arms[truth ? 0 : 1], results, nullptr, nullptr); });
    }
    --unmasked_copies_;
  }

  const Values conditions = arm_conditions(instruction);
  // Arms that only yield go first and need no jump; the very first need not spare any lane.
  Mask spare = nullptr;
  for (const bool only_yields : {true, false}) {
    for (std::size_t i = 0; i < arms.size(); ++i) {
      if (arms[i].instructions.empty() != only_yields) continue;
      Mask arm_mask = simd_.both(mask, conditions[i]);
      Mask blend = std::exchange(spare, arm_mask) != nullptr ? arm_mask : nullptr;
      if (only_yields) {
        supply(results, arms[i].yields, blend);
      } else {
        simd_.if_then(simd_.any(arm_mask), [&] { emit_arm(arms[i], results, arm_mask, blend); });
      }
    }
  }
  simd_.jump_into(after);
}

// In a loop such as `for (i = id; i < n; i += size)` all lanes stay until near the end. The
// iterations before any leaves get a copy with no mask.
void ItemEmitter::emit_unmasked_iterations(const ir::Block& body, const Merge& parameters) {
  const auto test = std::ranges::find_if_not(body.instructions, ir::is_pure, &ir::Instruction::op);
  if (unmasked_copies_ == kMostUnmaskedCopies || test->op != ir::Op::BreakIf ||
      std::ranges::count(body.instructions, ir::Op::BreakIf, &ir::Instruction::op) != 1) {
    return;
  }

  llvm::BasicBlock* const top = simd_.new_block();
  simd_.jump_into(top);
  end_merge(parameters);
  emit(std::span{body.instructions.begin(), test}, nullptr);
  const Unanimity leaving = (*this)[test->operands[0]].unanimity;
  if (!leaving) return;

  llvm::BasicBlock* const after = simd_.new_block();
  simd_.leave_if(simd_.CreateNot(leaving.all_false), after, [] {});
  ++unmasked_copies_;
  emit(std::span{test + 1, body.instructions.end()}, nullptr);
  --unmasked_copies_;
  supply(parameters, body.yields);
  simd_.CreateBr(top);
  simd_.SetInsertPoint(after);
}

// Lanes that leave a loop drop out of its mask, and it runs until the last has left. Only the
// results are kept for them: they go on computing the loop's parameters, and nobody looks.
void ItemEmitter::emit_loop(const ir::Instruction& loop, Mask mask) {
  const ir::Block& body = loop.blocks.front();
  const bool diverges = std::ranges::any_of(body.instructions, [&](const ir::Instruction& exit) {
    return exit.op == ir::Op::BreakIf && !step_of(exit.operands[0]).is_uniform();
  });
  const Merge results = begin_merge(loop.results);
  const Merge parameters = begin_merge(body.parameters);
  supply(parameters, loop.operands);
  if (diverges && mask == nullptr) emit_unmasked_iterations(body, parameters);

  llvm::BasicBlock* const before = simd_.GetInsertBlock();
  llvm::BasicBlock* const top = simd_.new_block();
  llvm::BasicBlock* const after = simd_.new_block();
  llvm::Value* const entering = simd_.mask_vector(mask);
  simd_.jump_into(top);
  llvm::PHINode* const remaining = diverges ? simd_.CreatePHI(entering->getType(), 2) : nullptr;
  if (diverges) mask = remaining;
  end_merge(parameters);

  const ir::Instruction* next = body.instructions.data();
  for (const ir::Instruction* exit : exits_of(loop)) {
    emit(std::span{std::exchange(next, exit + 1), exit}, mask);
    const Lanes condition = (*this)[exit->operands[0]];
    const auto keep_results = [&] {
      supply(results, std::span{exit->operands}.subspan(1), diverges ? mask : nullptr);
    };
    if (condition.step.is_uniform()) {
      simd_.leave_if(condition.first, after, keep_results);
    } else {
      keep_results();  // Lanes that stay will overwrite theirs.
      mask = simd_.CreateAnd(mask, simd_.CreateNot(simd_.vector_of(condition)));
      simd_.leave_if(simd_.CreateNot(simd_.any(mask)), after, [] {});
    }
  }
  emit(std::span{next, std::to_address(body.instructions.end())}, mask);

  supply(parameters, body.yields);
  if (diverges) {
    remaining->addIncoming(entering, before);
    remaining->addIncoming(mask, simd_.GetInsertBlock());
  }
  simd_.CreateBr(top);
  simd_.SetInsertPoint(after);
  end_merge(results);
}

}  // namespace gantry::cpu
