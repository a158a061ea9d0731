#include "codegen/maths.hpp"

#include <fmt/core.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <array>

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

// Each at the lowest of SLEEF's accuracies, in tenths of an ULP, that OpenCL allows.
struct SleefBuiltin {
  std::string_view function;
  std::string_view accuracy;
};

constexpr auto kSleefFunctions = std::to_array<SleefBuiltin>({
    {"acos", "u35"},  {"acosh", "u10"}, {"asin", "u35"},  {"asinh", "u10"},  {"atan", "u35"},
    {"atan2", "u35"}, {"atanh", "u10"}, {"cbrt", "u10"},  {"cos", "u35"},    {"erf", "u10"},
    {"erfc", "u15"},  {"exp", "u10"},   {"exp10", "u10"}, {"exp2", "u10"},   {"expm1", "u10"},
    {"log", "u10"},   {"log10", "u10"}, {"log1p", "u10"}, {"log2", "u10"},   {"pow", "u10"},
    {"sin", "u35"},   {"tan", "u35"},   {"tanh", "u35"},  {"lgamma", "u10"}, {"tgamma", "u10"},
});

struct BuiltinName {
  explicit BuiltinName(std::string_view name)
      : function(name.substr(0, name.find('.'))), type(name.substr(function.size() + 1)) {}

  template <typename Entry, std::size_t kSize>
  const Entry* find_in(const std::array<Entry, kSize>& table) const {
    const auto* found = std::ranges::find(table, function, &Entry::function);
    return found == table.end() ? nullptr : found;
  }

  std::string_view function;
  std::string_view type;
};

llvm::Value* multiply_high(Simd& simd, llvm::Value* a, llvm::Value* b, bool is_signed) {
  const unsigned bits = a->getType()->getScalarSizeInBits();
  llvm::Type* const wide = a->getType()->getWithNewBitWidth(2 * bits);
  llvm::Value* const product = simd.CreateMul(simd.CreateIntCast(a, wide, is_signed),
                                              simd.CreateIntCast(b, wide, is_signed));
  return simd.CreateTrunc(simd.CreateLShr(product, bits), a->getType());
}

// The operands fill one register exactly.
llvm::Value* call_sleef_on_register(Simd& simd, const SleefBuiltin& builtin,
                                    llvm::ArrayRef<llvm::Value*> operands) {
  constexpr std::array kIsaSuffixes{"sse2", "avx2", "avx512f"};
  auto* const type = llvm::cast<llvm::FixedVectorType>(operands.front()->getType());
  const std::string symbol =
      fmt::format("Sleef_{}{}{}_{}{}", builtin.function,
                  type->getElementType()->isFloatTy() ? 'f' : 'd', type->getNumElements(),
                  builtin.accuracy, kIsaSuffixes[static_cast<std::size_t>(simd.target().isa)]);
  const llvm::SmallVector<llvm::Type*, 2> parameters(operands.size(), type);
  llvm::CallInst* const call = simd.CreateCall(
      simd.module().getOrInsertFunction(symbol, llvm::FunctionType::get(type, parameters, false)),
      operands);
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(llvm::Attribute::WillReturn);
  return call;
}

// Scalars and narrow vectors also go through the widest version, so that a result does not depend
// on whether its operand happened to be uniform.
llvm::Value* call_sleef(Simd& simd, const SleefBuiltin& builtin,
                        llvm::ArrayRef<llvm::Value*> operands) {
  llvm::Type* const type = operands.front()->getType();
  const unsigned register_lanes = simd.target().vector_bytes() * 8 / type->getScalarSizeInBits();
  const unsigned lanes = type->isVectorTy() ? simd.width() : 1;

  Values pieces;
  for (unsigned start = 0; start < lanes; start += register_lanes) {
    llvm::SmallVector<int, 16> picks;
    for (unsigned i = 0; i < register_lanes; ++i)
      picks.push_back(static_cast<int>((start + i) % lanes));
    Values arguments;
    for (llvm::Value* operand : operands) {
      arguments.push_back(type->isVectorTy() ? simd.CreateShuffleVector(operand, picks)
                                             : simd.CreateVectorSplat(register_lanes, operand));
    }
    pieces.push_back(call_sleef_on_register(simd, builtin, arguments));
  }
  if (!type->isVectorTy()) return simd.CreateExtractElement(pieces.front(), std::uint64_t{0});
  if (pieces.size() > 1) return llvm::concatenateVectors(simd, pieces);
  return simd.CreateShuffleVector(pieces.front(), llvm::createSequentialMask(0, lanes, 0));
}

}  // namespace

bool is_native_builtin(std::string_view name) {
  const BuiltinName builtin{name};
  if (builtin.type == "f16") return false;
  return builtin.function == "mul_hi" || builtin.find_in(kIntrinsics) != nullptr ||
         builtin.find_in(kSleefFunctions) != nullptr;
}

llvm::Value* call_native_builtin(Simd& simd, std::string_view name,
                                 llvm::ArrayRef<llvm::Value*> operands) {
  const BuiltinName builtin{name};
  if (const auto* intrinsic = builtin.find_in(kIntrinsics)) {
    Values arguments{operands};
    if (intrinsic->id == llvm::Intrinsic::ctlz)
      arguments.push_back(simd.getFalse());  // 0 is valid.
    return simd.CreateIntrinsic(intrinsic->id, {operands.front()->getType()}, arguments);
  }
  if (const auto* function = builtin.find_in(kSleefFunctions)) {
    return call_sleef(simd, *function, operands);
  }
  return multiply_high(simd, operands[0], operands[1], builtin.type.starts_with('i'));
}

}  // namespace gantry::cpu
