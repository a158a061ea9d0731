#include "compiler/dialect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <optional>
#include <set>

#include "compiler/tuning.hpp"
#include "gantry/ir/print/c_dialect.hpp"
#include "gantry/ir/print/printer.hpp"
#include "gantry/ir/walk.hpp"

namespace gantry::embedded {
std::string_view glsl_integers();
std::string_view glsl_reals();
}  // namespace gantry::embedded

namespace gantry::vulkan {
namespace {

using ir::AtomicOp;
using ir::Op;
using ir::Operand;
using ir::Operands;
using ir::Type;

// A shader asks the device only for what it goes on to use.
constexpr std::string_view kExtensions = R"glsl(#version 460
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_spirv_intrinsics : require
#extension GL_KHR_memory_scope_semantics : require
)glsl";

// SPIR-V's numbers for what GLSL has no words for.
constexpr std::string_view kInt64Atomics = "capabilities = [12], ";
constexpr int kAtomicSignedMin = 236;
constexpr int kAtomicSignedMax = 238;

constexpr std::string_view kLoopGuard = R"glsl(uint tickets = 0u;
uint cl_next_ticket() { return ++tickets; }
layout(buffer_reference, buffer_reference_align = 4) buffer Report { uint loop; };
#define cl_report_and_return(number) atomicCompSwap(Report(REPORT).loop, 0u, number); return
)glsl";

// The functions that every backend supplies. The GLSL files define each as cl_<name>.
constexpr std::string_view kRealFunctions[] = {"sqrt", "fma",   "fabs", "copysign", "floor",
                                               "ceil", "trunc", "rint", "fmin",     "fmax"};
constexpr std::string_view kOtherBuiltins[] = {"rsqrt.f32",    "clz.u32",      "clz.u64",
                                               "popcount.u32", "popcount.u64", "mul_hi.i32",
                                               "mul_hi.u32",   "mul_hi.i64",   "mul_hi.u64"};

struct Approximation {
  std::string_view builtin;
  std::string_view pattern;
};

// Each is the native_ function of that name, and is as accurate as relaxed maths must be.
constexpr Approximation kApproximations[] = {
    {"cos.f32", "cos({0})"},
    {"divide.f32", "{0} / {1}"},
    {"exp.f32", "exp({0})"},
    {"exp10.f32", "exp2({0} * 3.32192809)"},
    {"exp2.f32", "exp2({0})"},
    {"log.f32", "log({0})"},
    {"log10.f32", "log2({0}) * 0.301029996"},
    {"log2.f32", "log2({0})"},
    {"powr.f32", "pow({0}, {1})"},
    {"recip.f32", "1.0 / {0}"},
    {"rsqrt.f32", "inversesqrt({0})"},
    {"sin.f32", "sin({0})"},
    {"sqrt.f32", "sqrt({0})"},
    {"tan.f32", "tan({0})"},
};

std::optional<std::string_view> approximation_for(std::string_view name, bool relaxed_math) {
  constexpr std::string_view kPrefix = "native_";
  if (name.starts_with(kPrefix)) {
    name.remove_prefix(kPrefix.size());
  } else if (!relaxed_math) {
    return std::nullopt;
  }
  const Approximation* found = std::ranges::find(kApproximations, name, &Approximation::builtin);
  if (found == std::end(kApproximations)) return std::nullopt;
  return found->pattern;
}

bool is_signed_atomic(AtomicOp op) {
  return op == AtomicOp::SignedMin || op == AtomicOp::SignedMax;
}

// An F16 is held as its bits, a global pointer as a device address, and any other as an address in
// a bank.
class GlslDialect final : public ir::Dialect {
 public:
  explicit GlslDialect(const LoweredKernel& lowered)
      : lowered_(lowered), function_(lowered.kernel.function()), roots_(function_) {
    ir::for_each_instruction(function_.body, [this](const ir::Instruction& instruction) {
      const bool is_fence = instruction.op == Op::Barrier || instruction.op == Op::Fence;
      shares_global_memory_ |= is_fence && (instruction.index & ir::kGlobalMemory) != 0;
    });
  }

  std::string heading() const override {
    return fmt::format("{}{}{}{}{}{}{}void main() {{\n{}", kExtensions, local_size(), library(),
                       argument_blocks(), access_declarations(), banks(Type::LocalPointer),
                       lowered_.push.report ? kLoopGuard : "", banks(Type::PrivatePointer));
  }

  std::string type_name(Type type) const override {
    if (type == Type::Bool) return "bool";
    if (type == Type::F32) return "float";
    if (type == Type::F64) return "double";
    if (type == Type::I32 || is_banked(type)) return "uint";
    return fmt::format("uint{}_t", ir::bit_width(type));
  }
  std::string signed_type_name(Type integer) const override { return type_name(integer).substr(1); }
  std::string vector_type_name(Type number, unsigned count) const override {
    return fmt::format("{}{}vec{}", ir::is_float(number) ? 'f' : 'u', ir::bit_width(number), count);
  }
  std::string declared_type(Type type) const override {
    const bool is_real = type == Type::F32 || type == Type::F64;
    return (is_real && !is_relaxed() ? "precise " : "") + type_name(type);
  }

  std::string cast(std::string_view type, std::string_view operand) const override {
    return fmt::format("{}({})", type, operand);
  }
  std::string bitcast(Type from, Type to, std::string_view operand) const override {
    if (from == Type::F32) return cast("floatBitsToUint", operand);
    if (from == Type::F64) return cast("doubleBitsToUint64", operand);
    if (to == Type::F32) return cast("uintBitsToFloat", operand);
    if (to == Type::F64) return cast("uint64BitsToDouble", operand);
    return cast(type_name(to), operand);
  }
  std::string null_pointer(Type pointer) const override { return cast(type_name(pointer), "0"); }

  std::string convert_float(Op op, const Operand& number, Type to) const override {
    if (number.type == Type::F16) return fmt::format("from_half(uint({}))", number.text);
    if (to == Type::F16) return fmt::format("uint16_t(to_half({}))", number.text);
    if (op != Op::FloatToSigned) return cast(type_name(to), number.text);
    return cast(type_name(to), cast(signed_type_name(to), number.text));
  }

  std::string multiply_add(Operands operands) const override {
    return cast("fma", ir::comma_separated(operands));
  }

  std::string builtin(std::string_view name, Operands operands) const override {
    if (const auto pattern = approximation_for(name, is_relaxed())) {
      return ir::substitute(*pattern, operands);
    }
    const ir::BuiltinName parts(name);
    return fmt::format("cl_{}{}({})", parts.type.starts_with('i') ? "signed_" : "", parts.function,
                       ir::comma_separated(operands));
  }

  std::string hardware_id(Op op, unsigned axis) const override {
    const char* name = op == Op::LocalId   ? "gl_LocalInvocationID"
                       : op == Op::GroupId ? "gl_WorkGroupID"
                                           : "gl_WorkGroupSize";
    return fmt::format("{}.{}", name, "xyz"[axis]);
  }

  // Reading words needs no feature for narrow push constants.
  std::string argument(std::uint32_t index) const override {
    const ir::Slot& slot = lowered_.kernel.interface.slots[index];
    const Type bits = ir::integer_type(ir::bit_width(slot.type));
    const std::string first = argument_word(slot.offset);
    return bitcast(bits, slot.type,
                   bits == Type::I64 ? joined(first, argument_word(slot.offset + 4))
                                     : fmt::format("{} >> {}", first, slot.offset % 4 * 8));
  }

  std::string variable_address(std::uint32_t index) const override {
    return fmt::format("{}u", lowered_.banks.address_of(index));
  }
  // Constants are in a buffer by now, so this is never asked for.
  std::string constant_address(std::uint32_t /*index*/) const override { return {}; }
  std::string offset(const Operand& pointer, const Operand& bytes) const override {
    return fmt::format("{} + {}", pointer.text, cast(type_name(pointer.type), bytes.text));
  }

  std::string load(const ir::Access& access) const override {
    if (!is_banked(access.pointer.type)) {
      return fmt::format("{}({}).value", reference_name(access), access.pointer.text);
    }
    const std::size_t index =
        lowered_.banks.index_for(roots_.of(access.pointer.value), access.pointer.type);
    const Bank& bank = lowered_.banks.all()[index];
    return fmt::format("bank{}[({} - {}u) >> {}]", index, access.pointer.text, bank.address,
                       std::countr_zero(bank.element->size()));
  }

  std::string store(const ir::Access& access, Operands values) const override {
    return fmt::format("{} = {}({})", load(access), shape_name({access.type, access.count}),
                       ir::comma_separated(values));
  }

  std::string atomic(AtomicOp op, Operands operands) const override {
    static constexpr std::string_view kNames[] = {"Add", "Add",       "And",       "Or",
                                                  "Xor", "SignedMin", "SignedMax", "Min",
                                                  "Max", "Exchange",  "CompSwap"};
    const std::string_view before = is_signed_atomic(op)  ? "gl_ScopeDevice, gl_SemanticsRelaxed, "
                                    : op == AtomicOp::Sub ? "-"
                                                          : "";
    return fmt::format("atomic{}({}, {}{})", kNames[static_cast<int>(op)],
                       load({operands.front(), operands.back().type, 1, true}), before,
                       ir::comma_separated(operands.subspan(1)));
  }

  // GLSL takes no count.
  std::string unroll_hint(std::uint32_t copies) const override {
    return copies == 1 ? "[[dont_unroll]]" : "[[unroll]]";
  }

  std::string fence(std::uint32_t scopes) const override {
    return (scopes & ir::kGlobalMemory) != 0 ? "memoryBarrierBuffer(); memoryBarrierShared()"
                                             : "memoryBarrierShared()";
  }

  std::string barrier(std::uint32_t scopes) const override {
    if ((scopes & ir::kGlobalMemory) == 0) return "barrier()";
    return "controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer | "
           "gl_StorageSemanticsShared, gl_SemanticsAcquireRelease)";
  }

 private:
  bool is_relaxed() const { return lowered_.kernel.module.relaxed_math; }

  std::string shape_name(Shape shape) const {
    return shape.count == 1 ? type_name(shape.type) : vector_type_name(shape.type, shape.count);
  }

  std::string local_size() const {
    const bool is_known = lowered_.kernel.local_size[0] != 0;
    const auto [x, y, z] = is_known ? lowered_.kernel.local_size : kLocalSizeIds;
    return fmt::format(
        "layout(local_size_x{0} = {1}, local_size_y{0} = {2}, local_size_z{0} = {3}) in;\n",
        is_known ? "" : "_id", x, y, z);
  }

  std::string library() const {
    std::string text = fmt::format(
        "layout(constant_id = {}) const uint dynamic_bytes = {};\n"
        "layout(constant_id = {}) const bool fuses_floats = false;\n"
        "layout(constant_id = {}) const bool fuses_doubles = false;\n"
        "#define HAS_DOUBLES {:d}\n{}",
        kDynamicLocalBytesId, ir::kLocalAlignment, kFusesFloatsId, kFusesDoublesId,
        lowered_.target.has_doubles, embedded::glsl_integers());
    text += fmt::format("#define BITS 32\n{}", embedded::glsl_reals());
    if (std::ranges::count(function_.types, Type::F64) != 0) {
      text += fmt::format("#define BITS 64\n{}", embedded::glsl_reals());
    }
    return text;
  }

  static std::string joined(std::string_view low, std::string_view high) {
    return fmt::format("pack64(uvec2({}, {}))", low, high);
  }
  static std::string pushed_word(std::uint32_t offset) {
    return fmt::format("pushed[{}]", offset / 4);
  }
  static std::string pushed_address(std::uint32_t offset) {
    return joined(pushed_word(offset), pushed_word(offset + 4));
  }
  // The word of the argument block that holds this byte.
  std::string argument_word(std::uint32_t offset) const {
    const PushLayout& push = lowered_.push;
    if (offset < push.block_bytes) return pushed_word(offset);
    return fmt::format("Overflow({}).words[{}]", pushed_address(*push.overflow),
                       (offset - push.block_bytes) / 4);
  }

  std::string argument_blocks() const {
    const PushLayout& push = lowered_.push;
    if (push.size == 0) return "";
    std::string text = fmt::format(
        "layout(push_constant) uniform Arguments {{ uint pushed[{}]; }};\n", push.size / 4);
    if (push.overflow)
      text += "layout(buffer_reference) readonly buffer Overflow { uint words[]; };\n";
    if (push.report) text += fmt::format("#define REPORT {}\n", pushed_address(*push.report));
    return text;
  }

  // Only coherent accesses are ordered by barriers. Only unchanging memory may go through the
  // caches that other work-items' stores pass by.
  std::string_view qualifier_for(const ir::Access& access) const {
    if (access.is_volatile) return "volatile";
    if (is_unchanging(lowered_.kernel, lowered_.info, roots_.of(access.pointer.value))) {
      return "readonly";
    }
    return shares_global_memory_ ? "coherent" : "";
  }

  std::string reference_name(const ir::Access& access) const {
    return fmt::format("Ref{}_{}", qualifier_for(access), shape_name({access.type, access.count}));
  }

  // A reference type for each kind of global access, and the atomics that GLSL has only for memory
  // of a signed type.
  std::string access_declarations() const {
    std::set<std::string> lines;
    ir::for_each_instruction(function_.body, [&](const ir::Instruction& instruction) {
      if (!ir::is_memory_access(instruction.op)) return;
      const Shape shape = shape_of(function_, instruction);
      const bool is_atomic = instruction.op == Op::Atomic;
      if (const auto op = static_cast<AtomicOp>(instruction.index);
          is_atomic && is_signed_atomic(op)) {
        const bool is_min = op == AtomicOp::SignedMin;
        lines.insert(
            fmt::format("spirv_instruction({0}id = {1}) {2} atomicSigned{3}("
                        "spirv_by_reference volatile {2} cell, int scope, int order, {2} value);\n",
                        shape.type == Type::I64 ? kInt64Atomics : "",
                        is_min ? kAtomicSignedMin : kAtomicSignedMax, type_name(shape.type),
                        is_min ? "Min" : "Max"));
      }
      const ir::Value pointer = instruction.operands.front();
      if (is_banked(function_.type_of(pointer))) return;
      const ir::Access access{
          {pointer}, shape.type, shape.count, instruction.is_volatile || is_atomic};
      lines.insert(fmt::format(
          "layout(buffer_reference, buffer_reference_align = {}) {} buffer {} {{ {} value; }};\n",
          shape.size(), qualifier_for(access), reference_name(access), shape_name(shape)));
    });
    return fmt::format("{}", fmt::join(lines, ""));
  }

  std::string banks(Type pointer_type) const {
    std::string text;
    for (std::size_t i = 0; i < lowered_.banks.all().size(); ++i) {
      const Bank& bank = lowered_.banks.all()[i];
      if (bank.pointer_type != pointer_type || !bank.element) continue;
      const unsigned step = bank.element->size();
      const std::string length = bank.ends_in_dynamic_block
                                     ? fmt::format("({}u + dynamic_bytes) / {}u", bank.size, step)
                                     : fmt::format("{}", std::max(bank.size / step, 1U));
      text +=
          fmt::format("{} {} bank{}[{}];\n", pointer_type == Type::LocalPointer ? "shared" : " ",
                      shape_name(*bank.element), i, length);
    }
    return text;
  }

  const LoweredKernel& lowered_;
  const ir::Function& function_;
  ir::Roots roots_;
  bool shares_global_memory_ = false;
};

}  // namespace

bool has_builtin(std::string_view name, bool relaxed_math) {
  const ir::BuiltinName parts(name);
  return (parts.is_real() && std::ranges::count(kRealFunctions, parts.function) != 0) ||
         std::ranges::count(kOtherBuiltins, name) != 0 || approximation_for(name, relaxed_math);
}

std::string print_glsl(const LoweredKernel& lowered) {
  return ir::print_kernel(lowered.kernel.function(), GlslDialect(lowered));
}

}  // namespace gantry::vulkan
