#include "codegen/sweep.hpp"

namespace gantry::cpu {
namespace {

using VectorBody = llvm::function_ref<void(llvm::Value* x, Mask)>;

// The lanes below `count`, which is at most kMaxWidth.
Mask first_lanes(Simd& simd, llvm::Value* count) {
  llvm::Value* const limit = simd.splat(simd.CreateTrunc(count, simd.getInt32Ty()));
  return simd.CreateICmpSLT(simd.ramp(simd.getInt32Ty(), 1), limit);
}

// Runs `body` for the vectors of one row of a work-group.
void sweep_group_row(Simd& simd, llvm::Value* size, VectorBody body) {
  llvm::Value* const spare =
      simd.width() == 1 ? simd.getInt64(0) : simd.CreateAnd(size, simd.width() - 1);
  llvm::Value* const whole = simd.CreateSub(size, spare);
  // Where the size is a constant, a copy that would never run is left out.
  const auto unless_empty = [&](llvm::Value* count, Simd::Action part) {
    if (count != simd.getInt64(0)) simd.if_then(simd.CreateIsNotNull(count), part);
  };
  unless_empty(whole, [&] {
    simd.count(simd.getInt64(0), whole, simd.width(), [&](llvm::Value* x) { body(x, nullptr); });
  });
  unless_empty(spare, [&] { body(whole, first_lanes(simd, spare)); });
}

}  // namespace

void for_each_group(Simd& simd, const Subject& subject, Frame& frame, Simd::Action body) {
  if (!subject.info.uses_groups) return body();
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
    if (subject.info.uses_groups) {
      position.local[axis] = id;
      id = simd.CreateAdd(
          simd.CreateMul(position.group[axis], frame.query(ir::Op::LocalSize, axis)), id);
    }
    position.global[axis] = simd.CreateAdd(frame.query(ir::Op::GlobalOffset, axis), id);
  };

  if (!subject.info.uses_groups) {
    place(2, frame.row().z);
    place(1, frame.row().y);
    return simd.count(frame.row().x_begin, frame.row().x_end, simd.width(), [&](llvm::Value* x) {
      place(0, x);
      const bool is_whole = frame.part() == Frame::Part::Main;
      body(is_whole ? nullptr : first_lanes(simd, simd.CreateSub(frame.row().x_end, x)));
    });
  }

  llvm::Value* const zero = simd.getInt64(0);
  simd.count(zero, frame.query(ir::Op::LocalSize, 2), 1, [&](llvm::Value* z) {
    place(2, z);
    simd.count(zero, frame.query(ir::Op::LocalSize, 1), 1, [&](llvm::Value* y) {
      place(1, y);
      sweep_group_row(simd, frame.query(ir::Op::LocalSize, 0), [&](llvm::Value* x, Mask mask) {
        place(0, x);
        body(mask);
      });
    });
  });
}

}  // namespace gantry::cpu
