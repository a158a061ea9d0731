// An LLVM IR builder that knows about lanes, masks and structured control flow.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <cstdint>

#include "gantry/ir/analysis/variation.hpp"
#include "target.hpp"

namespace gantry::cpu {

// Two scalar tests on a condition's lanes, active or not. Each may fail even though it could pass.
struct Unanimity {
  llvm::Value* all_true = nullptr;
  llvm::Value* all_false = nullptr;

  explicit operator bool() const { return all_true != nullptr; }
};

// One IR value in all the lanes of a vector of work-items.
struct Lanes {
  ir::Step step;
  // The first lane, if the step has a stride; the other lanes follow from it.
  llvm::Value* first = nullptr;
  // Every lane, if they do not always follow from the first. Left to be dropped as dead code
  // wherever `first` turns out to be enough.
  llvm::Value* all = nullptr;
  // For a value that is mostly strided: whether it is this time. Null means that it is.
  llvm::Value* guard = nullptr;
  // For a condition on which lanes mostly agree.
  Unanimity unanimity;

  static Lanes uniform(llvm::Value* value) { return {.first = value}; }
  static Lanes varying(llvm::Value* vector) {
    return {.step = {.kind = ir::Step::Kind::Varying}, .all = vector};
  }
};

// Which lanes are active: a vector of i1 with at least one set. Null means all of them.
using Mask = llvm::Value*;

using Values = llvm::SmallVector<llvm::Value*, 4>;

class Simd : public llvm::IRBuilder<> {
 public:
  using Action = llvm::function_ref<void()>;
  using Producer = llvm::function_ref<Values()>;
  using Iteration = llvm::function_ref<void(llvm::Value* index)>;

  Simd(llvm::Module& module, Target target, unsigned width)
      : IRBuilder(module.getContext()),
        module_(module),
        target_(std::move(target)),
        width_(width) {}

  llvm::Module& module() const { return module_; }
  const Target& target() const { return target_; }
  unsigned width() const { return width_; }

  // Pointers are 64-bit integers; see Addresses.
  llvm::Type* scalar_type(ir::Type type);
  llvm::VectorType* vector_type(llvm::Type* scalar) const {
    return llvm::FixedVectorType::get(scalar, width_);
  }

  llvm::Value* splat(llvm::Value* scalar) { return CreateVectorSplat(width_, scalar); }
  // 0, stride, 2 * stride and so on.
  llvm::Constant* ramp(llvm::Type* scalar, std::int64_t stride) const;
  llvm::Value* vector_of(const Lanes& lanes);
  llvm::Value* join(llvm::ArrayRef<llvm::Value*> vectors);
  // The same vector, of 32 or 64-bit scalars, but LLVM cannot see how it was made.
  llvm::Value* settled(llvm::Value* vector);
  Lanes shifted(Lanes lanes, llvm::Value* amount);
  // Where `base` is null, `offset` is an address.
  llvm::Value* pointer_at(llvm::Value* base, llvm::Value* offset);
  llvm::Value* last_lane(const Lanes& strided);
  // The lowest and the highest lane, unless the value wraps between them.
  std::pair<llvm::Value*, llvm::Value*> extremes(const Lanes& strided);

  // The conjunction of two masks, or of two guards.
  llvm::Value* both(llvm::Value* a, llvm::Value* b) {
    return a == nullptr ? b : b == nullptr ? a : CreateAnd(a, b);
  }
  llvm::Value* mask_vector(Mask mask) { return mask != nullptr ? mask : splat(getTrue()); }
  llvm::Value* mask_bits(Mask mask) { return CreateBitCast(mask_vector(mask), getIntNTy(width_)); }
  llvm::Value* any(llvm::Value* flags) { return CreateIsNotNull(mask_bits(flags)); }
  llvm::Value* all(llvm::Value* flags) { return CreateIsNull(CreateNot(mask_bits(flags))); }
  llvm::Value* blend(Mask mask, llvm::Value* active, llvm::Value* inactive) {
    return mask != nullptr ? CreateSelect(mask, active, inactive) : active;
  }

  llvm::BasicBlock* new_block();
  void jump_into(llvm::BasicBlock* block);
  llvm::AllocaInst* stack_slot(llvm::Type* type);
  // Where slots are allocated from now on. Null means the function's first block.
  void put_slots_in(llvm::BasicBlock* block) { slot_block_ = block; }

  void if_then(llvm::Value* condition, Action then_part);
  void if_else(llvm::Value* condition, Action then_part, Action else_part);
  // If `condition` holds, runs `parting` and jumps to `destination`.
  void leave_if(llvm::Value* condition, llvm::BasicBlock* destination, Action parting);
  // What `usual` gives if `condition` holds, as it mostly will, and else what `rare` gives. A null
  // condition holds.
  Values usually(llvm::Value* condition, Producer usual, Producer rare);
  // Runs `body` for `begin`, which must be below `end`, and then every `step`.
  void count(llvm::Value* begin, llvm::Value* end, std::uint64_t step, Iteration body);
  // Runs `body` for each active lane's i32 number, in order.
  void for_each_lane(Mask mask, Iteration body);

 private:
  llvm::Module& module_;
  Target target_;
  unsigned width_;
  llvm::BasicBlock* slot_block_ = nullptr;
};

// Stack memory for the code that is emitted while this object lives. Others then reuse it, so a
// kernel's stack does not grow with its length.
class Temporary {
 public:
  Temporary(Simd& simd, llvm::Type* type) : simd_(simd), memory_(simd.stack_slot(type)) {
    simd.CreateLifetimeStart(memory_);
  }
  ~Temporary() { simd_.CreateLifetimeEnd(memory_); }
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;

  llvm::Value* address() const { return memory_; }

 private:
  Simd& simd_;
  llvm::Value* memory_;
};

// A vector kept on the stack, so that a loop can go through its lanes.
class LaneArray {
 public:
  LaneArray(Simd& simd, llvm::Value* initial);

  llvm::Value* get(llvm::Value* lane) const;
  void set(llvm::Value* lane, llvm::Value* value) const;
  llvm::Value* vector() const;

 private:
  llvm::Value* address(llvm::Value* lane) const;

  Simd& simd_;
  llvm::Type* type_;
  Temporary memory_;
};

// Memory that holds a value with a given step, where control flow merges or across a barrier.
struct Slot {
  using Allocate = llvm::function_ref<llvm::Value*(llvm::Type*)>;

  // Guards are not kept, so a value that is only mostly strided comes back as varying.
  static Slot make(Simd& simd, ir::Type type, ir::Step step, Allocate allocate);
  static Slot on_stack(Simd& simd, ir::Type type, ir::Step step);

  // With a mask, which only a varying slot may be given, the other lanes keep their values.
  void store(Simd& simd, const Lanes& lanes, Mask mask = nullptr) const;
  Lanes load(Simd& simd) const;

  llvm::Type* scalar = nullptr;
  ir::Step step;
  llvm::Value* first = nullptr;
  llvm::Value* all = nullptr;
};

}  // namespace gantry::cpu
