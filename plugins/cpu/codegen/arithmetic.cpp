#include "codegen/arithmetic.hpp"

#include <optional>

#include "codegen/float_to_integer.hpp"
#include "codegen/integers.hpp"
#include "codegen/maths.hpp"

namespace gantry::cpu {
namespace {

using ir::Op;

std::optional<llvm::Instruction::BinaryOps> binary_opcode(Op op) {
  using Code = llvm::Instruction;
  switch (op) {
    case Op::Add:
    case Op::Offset: return Code::Add;
    case Op::Sub: return Code::Sub;
    case Op::Mul: return Code::Mul;
    case Op::ShiftLeft: return Code::Shl;
    case Op::SignedShiftRight: return Code::AShr;
    case Op::UnsignedShiftRight: return Code::LShr;
    case Op::And: return Code::And;
    case Op::Or: return Code::Or;
    case Op::Xor: return Code::Xor;
    case Op::FloatAdd: return Code::FAdd;
    case Op::FloatSub: return Code::FSub;
    case Op::FloatMul: return Code::FMul;
    case Op::FloatDiv: return Code::FDiv;
    default: return std::nullopt;
  }
}

llvm::CmpInst::Predicate predicate(Op op) {
  using Code = llvm::CmpInst;
  switch (op) {
    case Op::Equal: return Code::ICMP_EQ;
    case Op::NotEqual: return Code::ICMP_NE;
    case Op::SignedLess: return Code::ICMP_SLT;
    case Op::SignedLessEqual: return Code::ICMP_SLE;
    case Op::UnsignedLess: return Code::ICMP_ULT;
    case Op::UnsignedLessEqual: return Code::ICMP_ULE;
    case Op::FloatEqual: return Code::FCMP_OEQ;
    case Op::FloatNotEqual: return Code::FCMP_UNE;
    case Op::FloatLess: return Code::FCMP_OLT;
    default: return Code::FCMP_OLE;
  }
}

llvm::Value* convert(Simd& simd, Op op, llvm::Value* value, llvm::Type* type) {
  switch (op) {
    case Op::Truncate: return simd.CreateTrunc(value, type);
    case Op::SignExtend: return simd.CreateSExt(value, type);
    case Op::ZeroExtend: return simd.CreateZExt(value, type);
    case Op::FloatConvert: return simd.CreateFPCast(value, type);
    case Op::SignedToFloat: return simd.CreateSIToFP(value, type);
    case Op::UnsignedToFloat: return simd.CreateUIToFP(value, type);
    case Op::FloatToSigned: return saturate_to_integer(simd, value, type, true);
    case Op::FloatToUnsigned: return saturate_to_integer(simd, value, type, false);
    default: return simd.CreateBitCast(value, type);
  }
}

}  // namespace

llvm::Value* apply(Simd& simd, const ir::Instruction& instruction, ir::Type result_type,
                   llvm::ArrayRef<llvm::Value*> operands) {
  const Op op = instruction.op;
  llvm::Value* const a = operands.front();
  llvm::Value* const b = operands.back();
  if (ir::is_comparison(op)) return simd.CreateCmp(predicate(op), a, b);
  if (ir::is_conversion(op)) {
    return convert(simd, op, a, a->getType()->getWithNewType(simd.scalar_type(result_type)));
  }
  if (ir::is_division(op)) return divide(simd, op, a, b);
  if (const auto opcode = binary_opcode(op)) return simd.CreateBinOp(*opcode, a, b);
  switch (op) {
    case Op::SignedMin: return simd.CreateBinaryIntrinsic(llvm::Intrinsic::smin, a, b);
    case Op::SignedMax: return simd.CreateBinaryIntrinsic(llvm::Intrinsic::smax, a, b);
    case Op::UnsignedMin: return simd.CreateBinaryIntrinsic(llvm::Intrinsic::umin, a, b);
    case Op::UnsignedMax: return simd.CreateBinaryIntrinsic(llvm::Intrinsic::umax, a, b);
    case Op::FloatNegate: return simd.CreateFNeg(a);
    case Op::FloatMulAdd:
      if (!simd.target().has_fma()) return simd.CreateFAdd(simd.CreateFMul(a, operands[1]), b);
      return simd.CreateIntrinsic(llvm::Intrinsic::fma, {a->getType()}, operands);
    case Op::Select: return simd.CreateSelect(a, operands[1], b);
    default: return call_native_builtin(simd, instruction.name, operands);
  }
}

}  // namespace gantry::cpu
