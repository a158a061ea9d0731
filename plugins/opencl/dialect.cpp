#include "dialect.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gantry/ir/print/c_dialect.hpp"
#include "gantry/ir/print/printer.hpp"
#include "gantry/ir/walk.hpp"

namespace gantry::opencl {
namespace {

using ir::Op;
using ir::Operand;
using ir::Operands;
using ir::Type;

// Few drivers compute with halves, but all load and store them. Vectors may already alias anything.
constexpr std::string_view kPrelude = R"cl(#pragma OPENCL FP_CONTRACT OFF
#define ALIASING(T) typedef T __attribute__((may_alias)) any_##T;
#define TO_HALF(T) static ushort T##_to_half(T x) { \
  ushort h; vstore_half_rte(x, 0, (private half*)&h); return h; }
ALIASING(uchar) ALIASING(ushort) ALIASING(uint) ALIASING(ulong) ALIASING(float)
)cl";

constexpr std::string_view kDoubles = R"cl(#pragma OPENCL EXTENSION cl_khr_fp64 : enable
ALIASING(double)
)cl";

constexpr std::string_view kHalves =
    R"cl(static float from_half(ushort h) { return vload_half(0, (const private half*)&h); }
TO_HALF(float)
)cl";

// Only NVIDIA's compiler has that extension, and it takes PTX.
constexpr std::string_view kOpaqueFunctions = R"cl(#ifdef cl_nv_pragma_unroll
static uint opaque32(uint x) { uint y; asm("mov.b32 %0, %1;" : "=r"(y) : "r"(x)); return y; }
static ulong opaque64(ulong x) { ulong y; asm("mov.b64 %0, %1;" : "=l"(y) : "l"(x)); return y; }
#else
#define opaque32(x) (x)
#define opaque64(x) (x)
#endif
)cl";

constexpr std::string_view kLongAtomics =
    R"cl(#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
)cl";

std::string fence_flags(std::uint32_t scopes) {
  if ((scopes & ir::kGlobalMemory) == 0) return "CLK_LOCAL_MEM_FENCE";
  return "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE";
}

class OpenClDialect final : public ir::CDialect {
 public:
  OpenClDialect(const ir::GpuKernel& lowered, const Signature& signature, const Target& target)
      : CDialect(lowered),
        has_block_in_memory_(signature.has_block_in_memory),
        has_fma_(target.fuses_floats) {}

  std::string heading() const override {
    std::string text = prelude() + define_constants("constant") + define_block() + "kernel ";
    if (const auto [x, y, z] = kernel().local_size; x != 0) {
      text += fmt::format("__attribute__((reqd_work_group_size({}, {}, {}))) ", x, y, z);
    }
    text += fmt::format("void {}({}) {{\n", ir::entry_name(kernel().function().name), parameters());
    if (kernel().dynamic_block) {
      text += fmt::format("  local uchar* {} = (local uchar*)dynamic_block;\n",
                          variable_address(*kernel().dynamic_block));
    }
    return text + define_variables("local") + pin_local_variables();
  }

  std::string vector_type_name(Type number, unsigned count) const override {
    return fmt::format("{}{}", type_name(number), count);
  }

  std::string convert_float(Op op, const Operand& number, Type to) const override {
    if (number.type == Type::F16) return fmt::format("from_half({})", number.text);
    if (to == Type::F16) return fmt::format("{}_to_half({})", type_name(number.type), number.text);
    if (op != Op::FloatToSigned) return cast(type_name(to), number.text);
    return cast(type_name(to), cast(signed_type_name(to), number.text));
  }

  // Doubles are fused wherever they exist.
  std::string multiply_add(Operands operands) const override {
    const bool fuses = has_fma_ || operands.front().type == Type::F64;
    return ir::substitute(fuses ? "fma({0}, {1}, {2})" : "{0} * {1} + {2}", operands);
  }

  std::string builtin(std::string_view name, Operands operands) const override {
    const ir::BuiltinName parts(name);
    std::vector<Operand> arguments(operands.begin(), operands.end());
    if (parts.type.starts_with('i')) {
      for (Operand& each : arguments) each.text = cast(signed_type_name(each.type), each.text);
    }
    return fmt::format("{}({})", parts.function, ir::comma_separated(arguments));
  }

  std::string hardware_id(Op op, unsigned axis) const override {
    const char* name = op == Op::LocalId   ? "local_id"
                       : op == Op::GroupId ? "group_id"
                                           : "local_size";
    return fmt::format("get_{}({})", name, axis);
  }

  std::string argument(std::uint32_t index) const override {
    const ir::Slot& slot = kernel().interface.slots[index];
    const std::string field =
        fmt::format("block{}slot{}", has_block_in_memory_ ? "->" : ".", index);
    if (is_buffer(slot)) return fmt::format("buffer{} + {}", index, field);
    return cast(type_name(slot.type), field);
  }

  std::string atomic(ir::AtomicOp op, Operands operands) const override {
    static constexpr std::string_view kNames[] = {"add", "sub", "and", "or",   "xor",    "min",
                                                  "max", "min", "max", "xchg", "cmpxchg"};
    const Type type = operands.back().type;
    const bool is_signed = op == ir::AtomicOp::SignedMin || op == ir::AtomicOp::SignedMax;
    const std::string word = is_signed ? signed_type_name(type) : type_name(type);
    const std::string values = ir::comma_separated(operands.subspan(1));
    return fmt::format(
        "{}_{}({}, {})", type == Type::I64 ? "atom" : "atomic", kNames[static_cast<int>(op)],
        pointer_to("volatile " + word, operands.front()), is_signed ? cast(word, values) : values);
  }

  std::string fence(std::uint32_t scopes) const override {
    return fmt::format("mem_fence({})", fence_flags(scopes));
  }

  std::string barrier(std::uint32_t scopes) const override {
    return fmt::format("barrier({})", fence_flags(scopes));
  }

 private:
  std::string_view address_space(Type pointer) const override {
    switch (pointer) {
      case Type::GlobalPointer: return "global ";
      case Type::LocalPointer: return "local ";
      case Type::ConstantPointer: return "constant ";
      default: return "private ";
    }
  }

  std::string memory_type(Type number, unsigned count) const override {
    return count == 1 ? "any_" + type_name(number) : vector_type_name(number, count);
  }

  std::string make_vector(Operands components) const override {
    return fmt::format("({})({})", vector_type_name(components.front().type, components.size()),
                       ir::comma_separated(components));
  }

  // Names an extension only if the kernel needs it.
  std::string prelude() const {
    const ir::Function& function = kernel().function();
    bool has_doubles = false;
    bool has_halves = false;
    bool has_long_atomics = false;
    bool has_opaque_numbers = false;
    ir::for_each_instruction(function.body, [&](const ir::Instruction& instruction) {
      has_opaque_numbers |= instruction.name.starts_with("opaque");
      for (const ir::Value result : instruction.results) {
        const Type type = function.type_of(result);
        has_doubles |= type == Type::F64;
        has_halves |= type == Type::F16;
        has_long_atomics |= type == Type::I64 && instruction.op == Op::Atomic;
      }
    });
    std::string text(kPrelude);
    if (has_doubles) text += kDoubles;
    if (has_halves) text += kHalves;
    if (has_halves && has_doubles) text += "TO_HALF(double)\n";
    if (has_long_atomics) text += kLongAtomics;
    if (has_opaque_numbers) text += kOpaqueFunctions;
    return text;
  }

  std::string define_block() const {
    const std::vector<ir::Slot>& slots = kernel().interface.slots;
    if (slots.empty()) return "";
    std::string text = "typedef struct __attribute__((aligned(8))) {\n";
    for (std::size_t i = 0; i < slots.size(); ++i) {
      const Type type = ir::is_pointer(slots[i].type) ? Type::I64 : slots[i].type;
      text += fmt::format("  {} slot{};\n", type_name(type), i);
    }
    return text + "} Block;\n";
  }

  // LLVM turns a local variable that is always written before it is read into a private one, and
  // PoCL lets it. A volatile read, though it never runs, keeps the variable where it is.
  std::string pin_local_variables() const {
    const std::vector<ir::Variable>& variables = kernel().function().variables;
    std::string text;
    for (std::uint32_t i = 0; i < variables.size(); ++i) {
      if (variables[i].pointer_type != Type::LocalPointer) continue;
      text += fmt::format("  if (get_work_dim() == 0) (void)*(volatile local uchar*){};\n",
                          variable_address(i));
    }
    return text;
  }

  std::string parameters() const {
    const std::vector<ir::Slot>& slots = kernel().interface.slots;
    std::vector<std::string> declarations;
    for (std::size_t i = 0; i < slots.size(); ++i) {
      if (!is_buffer(slots[i])) continue;
      // Moved constants miss the checks of ir::mark_restrict, which NVIDIA's compiler needs.
      const bool is_restrict = slots[i].is_restrict && slots[i].source == ir::Slot::Source::Buffer;
      declarations.push_back(fmt::format("{}{} buffer{}", type_name(slots[i].type),
                                         is_restrict ? " restrict" : "", i));
    }
    if (!slots.empty()) {
      declarations.emplace_back(has_block_in_memory_ ? "global const Block* block" : "Block block");
    }
    // Drivers align a local argument for its type.
    if (kernel().dynamic_block) declarations.emplace_back("local uint4* dynamic_block");
    return declarations.empty() ? "void" : fmt::format("{}", fmt::join(declarations, ", "));
  }

  bool has_block_in_memory_;
  bool has_fma_;
};

}  // namespace

bool has_builtin(std::string_view name) {
  const ir::BuiltinName parts(name);
  if (parts.is_real()) {
    return ir::is_common_math_function(parts.function) || parts.function.starts_with("native_");
  }
  const bool is_wide = parts.type.ends_with("32") || parts.type.ends_with("64");
  return is_wide &&
         (parts.function == "clz" || parts.function == "popcount" || parts.function == "mul_hi");
}

std::string print_source(const ir::GpuKernel& kernel, const Signature& signature,
                         const Target& target) {
  return ir::print_kernel(kernel.function(), OpenClDialect(kernel, signature, target));
}

}  // namespace gantry::opencl
