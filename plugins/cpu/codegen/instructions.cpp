// The part of ItemEmitter that handles straight-line code.
#include "codegen/atomics.hpp"
#include "codegen/items.hpp"
#include "codegen/line_tables.hpp"
#include "codegen/strides.hpp"

namespace gantry::cpu {

using ir::Op;

ItemEmitter::ItemEmitter(Simd& simd, const Subject& subject, Frame& frame, Outliner& outliner)
    : simd_(simd),
      subject_(subject),
      frame_(frame),
      outliner_(outliner),
      addresses_(simd, subject, frame),
      lanes_(subject.kernel.types.size()) {}

void ItemEmitter::emit(const ir::Instruction& instruction, Mask mask) {
  if (simd_.target().has_line_tables())
    mark_source_line(simd_, subject_.module, instruction.location);
  if (is_pure(instruction.op)) {
    (*this)[instruction.result()] = pure(instruction);
  } else if (instruction.op == Op::Loop) {
    emit_loop(instruction, mask);
  } else if (!instruction.blocks.empty()) {
    emit_branch(instruction, mask);
  } else if (instruction.op != Op::Fence) {
    emit_memory(instruction, mask);
  } else if ((instruction.index & ir::kGlobalMemory) != 0) {
    simd_.CreateFence(llvm::AtomicOrdering::SequentiallyConsistent);
  }
}

void ItemEmitter::emit(llvm::ArrayRef<const ir::Instruction*> run, Mask mask) {
  llvm::SmallVector<Outliner::Step> steps;
  for (const ir::Instruction* instruction : run) steps.emplace_back(instruction, 1);
  outliner_.emit_in_pieces(steps, [&](std::size_t step) { emit(*run[step], mask); });
}

void ItemEmitter::emit(std::span<const ir::Instruction> instructions, Mask mask) {
  llvm::SmallVector<const ir::Instruction*> run;
  for (const ir::Instruction& instruction : instructions) run.push_back(&instruction);
  emit(llvm::ArrayRef(run), mask);
}

Lanes ItemEmitter::pure(const ir::Instruction& instruction) {
  const ir::Value result = instruction.result();
  const ir::Type type = subject_.kernel.type_of(result);
  if (instruction.op == Op::Constant) {
    llvm::Value* const bits = simd_.getIntN(bit_width(type), instruction.immediate);
    return Lanes::uniform(simd_.CreateBitCast(bits, simd_.scalar_type(type)));
  }
  if (instruction.operands.empty()) {
    if (is_pointer(type)) return Lanes::uniform(simd_.getInt64(0));  // The start of its root.
    if (instruction.op == Op::Argument) {
      return Lanes::uniform(frame_.argument(instruction.index, instruction.immediate, type));
    }
    return {.step = step_of(result), .first = frame_.query(instruction.op, instruction.index)};
  }

  llvm::SmallVector<Lanes, 3> operands;
  for (const ir::Value operand : instruction.operands)
    operands.push_back(passed_to(result, operand));
  return apply_to_lanes(simd_, instruction, type, step_of(result), operands);
}

Access ItemEmitter::access_of(const ir::Instruction& instruction, ir::Type type, std::size_t count,
                              Mask mask) {
  const ir::Value pointer = instruction.operands.front();
  return {.address = addresses_.locate(pointer, (*this)[pointer]),
          .scalar = simd_.scalar_type(type),
          .count = static_cast<unsigned>(count),
          .is_volatile = instruction.is_volatile,
          .is_aligned = instruction.immediate >= byte_size(type),
          .mask = mask};
}

void ItemEmitter::set_loaded(ir::Value result, llvm::Value* loaded) {
  const bool is_vector = loaded->getType()->isVectorTy();
  (*this)[result] = step_of(result).is_uniform()
                        ? Lanes::uniform(loaded)
                        : Lanes::varying(is_vector ? loaded : simd_.splat(loaded));
}

void ItemEmitter::emit_memory(const ir::Instruction& instruction, Mask mask) {
  const ir::Function& kernel = subject_.kernel;
  if (instruction.op == Op::Load) {
    const std::span results{instruction.results};
    const Values loaded =
        emit_load(simd_, access_of(instruction, kernel.type_of(results[0]), results.size(), mask));
    for (std::size_t i = 0; i < results.size(); ++i) set_loaded(results[i], loaded[i]);
    return;
  }

  llvm::SmallVector<Lanes, 4> values;
  for (const ir::Value value : std::span{instruction.operands}.subspan(1)) {
    values.push_back(addresses_.absolute(value, (*this)[value]));
  }
  const Access access =
      access_of(instruction, kernel.type_of(instruction.operands[1]), values.size(), mask);
  if (instruction.op == Op::Store) return emit_store(simd_, access, values);

  const Atomic atomic{.op = static_cast<ir::AtomicOp>(instruction.index),
                      .address = access.address,
                      .is_local = kernel.type_of(instruction.operands[0]) == ir::Type::LocalPointer,
                      .operands = values,
                      .mask = mask};
  set_loaded(instruction.result(), emit_atomic(simd_, atomic));
}

}  // namespace gantry::cpu
