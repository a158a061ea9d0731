#include "dialect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "gantry/ir/print/c_dialect.hpp"
#include "gantry/ir/print/printer.hpp"

namespace gantry::cuda {
namespace {

using ir::Op;
using ir::Operand;
using ir::Operands;
using ir::Type;

constexpr std::string_view kPrelude = R"cuda(typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long long ulong;
#define as_float __uint_as_float
#define as_uint __float_as_uint
#define as_double __longlong_as_double
#define as_ulong (ulong)__double_as_longlong
#define INSTRUCTION(name, ptx, To, to, From, from) static __device__ inline To name(From x) { \
  To y; asm(ptx " %0, %1;" : to(y) : from(x)); return y; }
INSTRUCTION(from_half, "cvt.f32.f16", float, "=f", ushort, "h")
INSTRUCTION(to_half, "cvt.rn.f16.f32", ushort, "=h", float, "f")
INSTRUCTION(to_half, "cvt.rn.f16.f64", ushort, "=h", double, "d")
INSTRUCTION(opaque32, "mov.b32", uint, "=r", uint, "r")
INSTRUCTION(opaque64, "mov.b64", ulong, "=l", ulong, "l")
INSTRUCTION(native_exp2, "ex2.approx.ftz.f32", float, "=f", float, "f")
INSTRUCTION(native_recip, "rcp.approx.ftz.f32", float, "=f", float, "f")
INSTRUCTION(native_rsqrt, "rsqrt.approx.ftz.f32", float, "=f", float, "f")
INSTRUCTION(native_sqrt, "sqrt.approx.ftz.f32", float, "=f", float, "f")
)cuda";

struct Intrinsic {
  std::string_view builtin;
  std::string_view pattern;
};

constexpr Intrinsic kIntrinsics[] = {
    {"byte_of_word", "__byte_perm({0}, 0, 0x4440 + {1})"},
    {"clz.u32", "__clz({0})"},
    {"clz.u64", "__clzll({0})"},
    {"popcount.u32", "__popc({0})"},
    {"popcount.u64", "__popcll({0})"},
    {"mul_hi.i32", "__mulhi({0}, {1})"},
    {"mul_hi.u32", "__umulhi({0}, {1})"},
    {"mul_hi.i64", "__mul64hi({0}, {1})"},
    {"mul_hi.u64", "__umul64hi({0}, {1})"},
    {"native_cos.f32", "__cosf({0})"},
    {"native_divide.f32", "__fdividef({0}, {1})"},
    {"native_exp.f32", "__expf({0})"},
    {"native_exp10.f32", "__exp10f({0})"},
    {"native_exp2.f32", "native_exp2({0})"},
    {"native_log.f32", "__logf({0})"},
    {"native_log10.f32", "__log10f({0})"},
    {"native_log2.f32", "__log2f({0})"},
    {"native_powr.f32", "__powf({0}, {1})"},
    {"native_recip.f32", "native_recip({0})"},
    {"native_rsqrt.f32", "native_rsqrt({0})"},
    {"native_sin.f32", "__sinf({0})"},
    {"native_sqrt.f32", "native_sqrt({0})"},
    {"native_tan.f32", "__tanf({0})"},
};

std::optional<std::string_view> intrinsic_for(std::string_view builtin) {
  const Intrinsic* found = std::ranges::find(kIntrinsics, builtin, &Intrinsic::builtin);
  if (found == std::end(kIntrinsics)) return std::nullopt;
  return found->pattern;
}

// Every pointer is generic, and NVVM proves which memory it points into. NVVM also makes no use of
// types to tell accesses apart, so plain casts are safe.
class CudaDialect final : public ir::CDialect {
 public:
  explicit CudaDialect(const ir::GpuKernel& lowered) : CDialect(lowered) {}

  std::string heading() const override {
    std::string text = std::string(kPrelude) + define_constants("static __device__ const");
    // With no known size, the bound holds registers down so that the largest group still fits.
    const auto [x, y, z] = kernel().local_size;
    text += fmt::format("extern \"C\" __global__ void __launch_bounds__({}) {}({}) {{\n",
                        x == 0 ? 1024 : x * y * z, ir::entry_name(kernel().function().name),
                        parameters());
    if (kernel().interface.awaits_predecessor) {
      text += "  asm volatile(\"griddepcontrol.wait;\" ::: \"memory\");\n";
    }
    if (kernel().dynamic_block) {
      text += fmt::format("  extern __shared__ uchar {}[] __attribute__((aligned({})));\n",
                          variable_address(*kernel().dynamic_block), ir::kLocalAlignment);
    }
    return text + define_variables("__shared__");
  }

  std::string vector_type_name(Type number, unsigned count) const override {
    return fmt::format("{}{}", number == Type::I64 ? "ulonglong" : type_name(number), count);
  }

  std::string convert_float(Op op, const Operand& number, Type to) const override {
    if (number.type == Type::F16) return fmt::format("from_half({})", number.text);
    if (to == Type::F16) return fmt::format("to_half({})", number.text);
    if (op == Op::FloatConvert) return cast(type_name(to), number.text);
    // ptxas 13.0 turns `x != 0 ? -1.0f : 0.0f` into a mask, even for an unsigned result.
    if (op == Op::FloatToUnsigned && number.type == Type::F32 && to == Type::I32) {
      return fmt::format("__float2uint_rz(fmaxf({}, 0.0f))", number.text);
    }
    return fmt::format("__{}2{}{}_rz({})", type_name(number.type),
                       op == Op::FloatToSigned ? "" : "u", to == Type::I32 ? "int" : "ll",
                       number.text);
  }

  std::string multiply_add(Operands operands) const override {
    return builtin(operands.front().type == Type::F32 ? "fma.f32" : "fma.f64", operands);
  }

  std::string builtin(std::string_view name, Operands operands) const override {
    auto pattern = intrinsic_for(name);
    if (!pattern && kernel().module.relaxed_math) {
      pattern = intrinsic_for(fmt::format("native_{}", name));
    }
    if (pattern) return ir::substitute(*pattern, operands);
    const ir::BuiltinName parts(name);
    return fmt::format("{}{}({})", parts.function, parts.type == "f32" ? "f" : "",
                       ir::comma_separated(operands));
  }

  std::string hardware_id(Op op, unsigned axis) const override {
    const char* name = op == Op::LocalId   ? "threadIdx"
                       : op == Op::GroupId ? "blockIdx"
                                           : "blockDim";
    return fmt::format("{}.{}", name, "xyz"[axis]);
  }

  std::string argument(std::uint32_t slot) const override { return fmt::format("slot{}", slot); }

  std::string atomic(ir::AtomicOp op, Operands operands) const override {
    static constexpr std::string_view kNames[] = {"Add", "Add", "And", "Or",   "Xor", "Min",
                                                  "Max", "Min", "Max", "Exch", "CAS"};
    const Type type = operands.back().type;
    const bool is_signed = op == ir::AtomicOp::SignedMin || op == ir::AtomicOp::SignedMax;
    const std::string word = !is_signed ? type_name(type) : type == Type::I32 ? "int" : "long long";
    // There is no 64-bit subtraction, so both widths add the negation.
    return fmt::format("atomic{}({}, {}{})", kNames[static_cast<int>(op)],
                       pointer_to(word, operands.front()), op == ir::AtomicOp::Sub ? "-" : "",
                       ir::comma_separated(operands.subspan(1)));
  }

  std::string fence(std::uint32_t scopes) const override {
    return (scopes & ir::kGlobalMemory) != 0 ? "__threadfence()" : "__threadfence_block()";
  }

  std::string barrier(std::uint32_t /*scopes*/) const override { return "__syncthreads()"; }

 private:
  std::string_view address_space(Type /*pointer*/) const override { return ""; }

  std::string memory_type(Type number, unsigned count) const override {
    return count == 1 ? type_name(number) : vector_type_name(number, count);
  }

  std::string make_vector(Operands components) const override {
    return fmt::format("{}{{{}}}", vector_type_name(components.front().type, components.size()),
                       ir::comma_separated(components));
  }

  // NVVM finds for itself which `restrict` buffers are only read, and caches those loads.
  std::string parameters() const {
    std::vector<std::string> declarations;
    for (const ir::Slot& slot : kernel().interface.slots) {
      declarations.push_back(fmt::format("{}{} {}", type_name(slot.type),
                                         slot.is_restrict ? " __restrict__" : "",
                                         argument(declarations.size())));
    }
    return fmt::format("{}", fmt::join(declarations, ", "));
  }
};

}  // namespace

bool has_builtin(std::string_view name) {
  const ir::BuiltinName parts(name);
  if (parts.function == "atomic_add") return true;
  return intrinsic_for(name) || (parts.is_real() && ir::is_common_math_function(parts.function));
}

std::string print_source(const ir::GpuKernel& kernel) {
  return ir::print_kernel(kernel.function(), CudaDialect(kernel));
}

}  // namespace gantry::cuda
