#include "codegen/maths.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>

#include <algorithm>
#include <array>

#include "codegen/integers.hpp"

namespace gantry::cpu {
namespace {

struct IntrinsicBuiltin {
  std::string_view function;
  llvm::Intrinsic::ID id;
};

constexpr auto kIntrinsics = std::to_array<IntrinsicBuiltin>({
    {"ceil", llvm::Intrinsic::ceil},
    {"clz", llvm::Intrinsic::ctlz},
    {"copysign", llvm::Intrinsic::copysign},
    {"fabs", llvm::Intrinsic::fabs},
    {"floor", llvm::Intrinsic::floor},
    {"fma", llvm::Intrinsic::fma},
    {"fmax", llvm::Intrinsic::maxnum},
    {"fmin", llvm::Intrinsic::minnum},
    {"popcount", llvm::Intrinsic::ctpop},
    {"rint", llvm::Intrinsic::rint},
    {"sqrt", llvm::Intrinsic::sqrt},
    {"trunc", llvm::Intrinsic::trunc},
});

struct BuiltinName {
  explicit BuiltinName(std::string_view name)
      : function(name.substr(0, name.find('.'))), type(name.substr(function.size() + 1)) {}

  const IntrinsicBuiltin* intrinsic() const {
    const auto* found = std::ranges::find(kIntrinsics, function, &IntrinsicBuiltin::function);
    return found == kIntrinsics.end() ? nullptr : found;
  }

  std::string_view function;
  std::string_view type;
};

// AVX-512's 14-bit estimate. Scalars go through it too, so that a result does not depend on whether
// its operand happened to be uniform.
llvm::Value* estimate_rsqrt(Simd& simd, llvm::Value* x) {
  constexpr unsigned kRegisterLanes = 16;
  const auto estimate = [&](llvm::Value* whole_register) {
    return simd.CreateIntrinsic(llvm::Intrinsic::x86_avx512_rsqrt14_ps_512, {},
                                {whole_register, whole_register, simd.getInt16(0xffff)});
  };
  if (!x->getType()->isVectorTy()) {
    return simd.CreateExtractElement(estimate(simd.CreateVectorSplat(kRegisterLanes, x)),
                                     std::uint64_t{0});
  }
  Values pieces;
  for (unsigned start = 0; start < simd.width(); start += kRegisterLanes) {
    const unsigned lanes = std::min(simd.width(), kRegisterLanes);
    pieces.push_back(estimate(simd.CreateShuffleVector(
        x, llvm::createSequentialMask(start, lanes, kRegisterLanes - lanes))));
  }
  return simd.CreateShuffleVector(simd.join(pieces),
                                  llvm::createSequentialMask(0, simd.width(), 0));
}

// One step of Newton's method brings the estimate within OpenCL's 2 ULP.
llvm::Value* refine_rsqrt(Simd& simd, llvm::Value* x, llvm::Value* estimate) {
  const auto number = [&](double real) { return llvm::ConstantFP::get(x->getType(), real); };
  const auto fma = [&](llvm::Value* a, llvm::Value* b, llvm::Value* c) {
    return simd.CreateIntrinsic(llvm::Intrinsic::fma, {x->getType()}, {a, b, c});
  };
  llvm::Value* const error =
      fma(simd.CreateFNeg(simd.CreateFMul(x, estimate)), estimate, number(1));
  llvm::Value* const refined = fma(simd.CreateFMul(estimate, number(0.5)), error, estimate);
  // At zero and infinity the step gives NaN, and the estimate is exact.
  return simd.CreateSelect(simd.CreateFCmpORD(error, error), refined, estimate);
}

}  // namespace

bool is_native_builtin(const Target& target, std::string_view name) {
  const BuiltinName builtin{name};
  const bool is_estimated = name == "rsqrt.f32" || name == "native_rsqrt.f32";
  if (builtin.function == "atomic_add") return true;
  return builtin.function == "mul_hi" || builtin.intrinsic() != nullptr ||
         (is_estimated && target.isa == Isa::Avx512);
}

llvm::Value* call_native_builtin(Simd& simd, std::string_view name,
                                 llvm::ArrayRef<llvm::Value*> operands) {
  const BuiltinName builtin{name};
  if (const IntrinsicBuiltin* intrinsic = builtin.intrinsic()) {
    Values arguments{operands};
    if (intrinsic->id == llvm::Intrinsic::ctlz)
      arguments.push_back(simd.getFalse());  // 0 is valid.
    return simd.CreateIntrinsic(intrinsic->id, {operands.front()->getType()}, arguments);
  }
  if (builtin.function == "mul_hi") {
    return multiply_high(simd, operands[0], operands[1], builtin.type.starts_with('i'));
  }
  llvm::Value* const estimate = estimate_rsqrt(simd, operands[0]);
  return builtin.function == "rsqrt" ? refine_rsqrt(simd, operands[0], estimate) : estimate;
}

}  // namespace gantry::cpu
