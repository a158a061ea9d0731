#include "codegen/sweep.hpp"

namespace gantry::cpu {
namespace {

// Runs `body` for the vectors from `begin`, which is below `end`.
void sweep_row(Simd& simd, llvm::Value* begin, llvm::Value* end,
               llvm::function_ref<void(llvm::Value* x, Mask)> body) {
  llvm::Value* const spare = simd.width() == 1
                                 ? simd.getInt64(0)
                                 : simd.CreateAnd(simd.CreateSub(end, begin), simd.width() - 1);
  llvm::Value* const whole_end = simd.CreateSub(end, spare);
  // Conditions that fold to constants leave out the copy that would never run.
  const auto when = [&](llvm::Value* condition, Simd::Action part) {
    const auto* const known = llvm::dyn_cast<llvm::ConstantInt>(condition);
    if (known == nullptr || known->isOne()) simd.if_then(condition, part);
  };
  when(simd.CreateICmpULT(begin, whole_end), [&] {
    simd.count(begin, whole_end, simd.width(), [&](llvm::Value* x) { body(x, nullptr); });
  });
  when(simd.CreateIsNotNull(spare), [&] {
    llvm::Value* const limit = simd.splat(simd.CreateTrunc(spare, simd.getInt32Ty()));
    body(whole_end, simd.CreateICmpSLT(simd.ramp(simd.getInt32Ty(), 1), limit));
  });
}

}  // namespace

void for_each_group(Simd& simd, const Subject& subject, Frame& frame, Simd::Action body) {
  if (!subject.uses_groups) return body();
  const Frame::Row& row = frame.row();
  simd.count(row.x_begin, row.x_end, 1, [&](llvm::Value* x) {
    frame.position.group = {x, row.y, row.z};
    body();
  });
}

void for_each_vector(Simd& simd, const Subject& subject, Frame& frame,
                     llvm::function_ref<void(Mask)> body) {
  Frame::Position& position = frame.position;
  const auto place = [&](unsigned axis, llvm::Value* id) {
    if (subject.uses_groups) {
      position.local[axis] = id;
      id = simd.CreateAdd(
          simd.CreateMul(position.group[axis], frame.query(ir::Op::LocalSize, axis)), id);
    }
    position.global[axis] = simd.CreateAdd(frame.query(ir::Op::GlobalOffset, axis), id);
  };

  if (!subject.uses_groups) {
    place(2, frame.row().z);
    place(1, frame.row().y);
    return sweep_row(simd, frame.row().x_begin, frame.row().x_end, [&](llvm::Value* x, Mask mask) {
      place(0, x);
      body(mask);
    });
  }

  llvm::Value* const zero = simd.getInt64(0);
  llvm::Value* const number = simd.stack_slot(simd.getInt64Ty());
  simd.CreateStore(zero, number);
  simd.count(zero, frame.query(ir::Op::LocalSize, 2), 1, [&](llvm::Value* z) {
    place(2, z);
    simd.count(zero, frame.query(ir::Op::LocalSize, 1), 1, [&](llvm::Value* y) {
      place(1, y);
      sweep_row(simd, zero, frame.query(ir::Op::LocalSize, 0), [&](llvm::Value* x, Mask mask) {
        place(0, x);
        position.vector = simd.CreateLoad(simd.getInt64Ty(), number);
        simd.CreateStore(simd.CreateNUWAdd(position.vector, simd.getInt64(1)), number);
        body(mask);
      });
    });
  });
}

}  // namespace gantry::cpu
