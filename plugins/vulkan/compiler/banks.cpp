#include "compiler/banks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "gantry/error.hpp"
#include "gantry/ir/gpu/private_memory.hpp"
#include "gantry/ir/gpu/rewrite.hpp"
#include "gantry/ir/text.hpp"
#include "gantry/ir/walk.hpp"
#include "shader.hpp"

namespace gantry::vulkan {
namespace {

using ir::AtomicOp;
using ir::Builder;
using ir::Instruction;
using ir::Op;
using ir::Type;
using ir::Value;
using Values = std::vector<Value>;

// The first two banks are the shared ones.
constexpr std::size_t kSharedPrivateBank = 0;
constexpr std::size_t kSharedLocalBank = 1;
constexpr std::uint64_t kBankAlignment = 256;
constexpr std::uint64_t kMostLocalMemory = std::uint64_t{1} << 30;

// An element that serves both an old one and an access.
Shape common_element(Shape element, Shape moved, unsigned widest_atomic) {
  if (element == moved) return element;
  if (element.type == moved.type) return {element.type};
  const unsigned width = ir::bit_width(element.type);
  return {
      ir::integer_type(width == ir::bit_width(moved.type) ? width : std::max(32U, widest_atomic))};
}

Value emit_atomic(Builder& builder, AtomicOp op, const Values& operands) {
  return builder.append(
      {.op = Op::Atomic, .operands = operands, .index = static_cast<unsigned>(op)},
      builder.type_of(operands.back()));
}

// What an atomic leaves in memory. `operands` are those after its pointer.
Value atomic_outcome(Builder& builder, AtomicOp op, Value old, std::span<const Value> operands) {
  static constexpr Op kOperations[] = {Op::Add,       Op::Sub,         Op::And,
                                       Op::Or,        Op::Xor,         Op::SignedMin,
                                       Op::SignedMax, Op::UnsignedMin, Op::UnsignedMax};
  if (op == AtomicOp::Exchange) return operands[0];
  if (op == AtomicOp::CompareExchange) {
    return builder.select(builder.binary(Op::Equal, old, operands[0]), operands[1], old);
  }
  return builder.binary(kOperations[static_cast<int>(op)], old, operands[0]);
}

// Bits within an element that is wider than the access.
class BitField {
 public:
  BitField(Builder& builder, Value pointer, Type element, Type field)
      : builder_(builder), element_(element), field_(field) {
    const Value address = builder.convert(Op::Bitcast, pointer, Type::I64);
    const Value within = builder.binary(Op::And, address, wide(ir::byte_size(element) - 1));
    word_ = builder.offset(pointer, builder.binary(Op::Sub, wide(0), within));
    shift_ = builder.resize(builder.binary(Op::Mul, within, wide(8)), element, false);
  }

  Value load() { return extract(builder_.load(element_, word_)); }

  void store(Value value) {
    if (builder_.type_of(word_) == Type::PrivatePointer) {
      return builder_.store(word_, insert(builder_.load(element_, word_), value));
    }
    // Other work-items may be storing to the rest of the word.
    emit_atomic(builder_, AtomicOp::And, {word_, other_bits()});
    emit_atomic(builder_, AtomicOp::Or, {word_, placed(value)});
  }

  Value atomic(AtomicOp op, std::span<const Value> operands) {
    const auto attempt = [&](std::span<const Value> guess) {
      const Value old = extract(guess[0]);
      const Value wanted = insert(guess[0], atomic_outcome(builder_, op, old, operands));
      const Value seen =
          emit_atomic(builder_, AtomicOp::CompareExchange, {word_, guess[0], wanted});
      builder_.break_if(builder_.binary(Op::Equal, seen, guess[0]), Values{old});
      return Values{seen};
    };
    return builder_.loop({builder_.load(element_, word_)}, attempt).front();
  }

 private:
  Value wide(std::uint64_t bits) { return builder_.constant(Type::I64, bits); }
  Value extract(Value word) {
    return builder_.resize(builder_.binary(Op::UnsignedShiftRight, word, shift_), field_, false);
  }
  Value placed(Value value) {
    return builder_.binary(Op::ShiftLeft, builder_.resize(value, element_, false), shift_);
  }
  Value other_bits() {
    const Value own = placed(builder_.constant(field_, UINT64_MAX));
    return builder_.binary(Op::Xor, own, builder_.constant(element_, UINT64_MAX));
  }
  Value insert(Value word, Value value) {
    const Value kept = builder_.binary(Op::And, word, other_bits());
    return builder_.binary(Op::Or, kept, placed(value));
  }

  Builder& builder_;
  Type element_;
  Type field_;
  Value word_{};
  Value shift_{};
};

Values access_part_of_element(Builder& builder, const Instruction& access, Shape moved,
                              Type element) {
  const Type bits = ir::integer_type(8 * moved.size());
  const std::span<const Value> operands = std::span(access.operands).subspan(1);
  BitField field(builder, access.operands.front(), element, bits);
  if (access.op == Op::Atomic) return {field.atomic(static_cast<AtomicOp>(access.index), operands)};
  if (access.op == Op::Load) return ir::regroup(builder, Values{field.load()}, moved.type);
  field.store(ir::regroup(builder, operands, bits).front());
  return {};
}

Values access_elements(Builder& builder, const Instruction& access, Shape moved, Type element) {
  const unsigned step = ir::byte_size(element);
  const auto pointer_to = [&](std::size_t i) {
    const Value start = access.operands.front();
    return i == 0 ? start : builder.offset(start, builder.constant(Type::I64, i * step));
  };
  if (access.op == Op::Load) {
    Values words(moved.size() / step);
    for (std::size_t i = 0; i < words.size(); ++i) words[i] = builder.load(element, pointer_to(i));
    return ir::regroup(builder, words, moved.type);
  }
  const Values words = ir::regroup(builder, ir::moved_values(access), element);
  for (std::size_t i = 0; i < words.size(); ++i) builder.store(pointer_to(i), words[i]);
  return {};
}

void check_variable_sizes(const ir::GpuKernel& kernel) {
  ir::check_private_memory(kernel);
  std::uint64_t total = 0;
  for (const ir::Variable& variable : kernel.function().variables) {
    if (variable.pointer_type == Type::PrivatePointer) continue;
    total += std::min(variable.size, kMostLocalMemory + 1);
    if (total <= kMostLocalMemory) continue;
    throw Error(GANTRY_ERROR_UNSUPPORTED,
                fmt::format("{}: '{}' takes the local memory of kernel '{}' past {} bytes, the "
                            "limit on Vulkan devices",
                            ir::describe(kernel.module, variable.location), variable.name,
                            kernel.function().name, kMostLocalMemory));
  }
}

}  // namespace

Shape shape_of(const ir::Function& function, const Instruction& access) {
  const std::span<const Value> values = ir::moved_values(access);
  return {function.type_of(values.front()), static_cast<unsigned>(values.size())};
}

Banks::Banks(const ir::GpuKernel& kernel) : banks_{{Type::PrivatePointer}, {Type::LocalPointer}} {
  check_variable_sizes(kernel);
  const ir::Function& function = kernel.function();
  const ir::Roots roots(function);
  for (std::uint32_t i = 0; i < function.variables.size(); ++i) {
    const Type space = function.variables[i].pointer_type;
    const bool shares = roots.escapes({ir::Root::Kind::Variable, i});
    bank_of_.push_back(shares ? index_for(std::nullopt, space) : banks_.size());
    if (!shares) banks_.push_back({space});
  }
  choose_elements(function, roots);
  place_variables(kernel);
}

std::size_t Banks::index_for(std::optional<ir::Root> root, Type pointer_type) const {
  if (root) return bank_of_[root->index];
  return pointer_type == Type::LocalPointer ? kSharedLocalBank : kSharedPrivateBank;
}

// Atomics go first, since an element must be as wide as the widest.
void Banks::choose_elements(const ir::Function& kernel, const ir::Roots& roots) {
  std::vector<unsigned> widest_atomics(banks_.size());
  for (const bool takes_atomics : {true, false}) {
    ir::for_each_instruction(kernel.body, [&](const Instruction& access) {
      if (!ir::is_memory_access(access.op) || (access.op == Op::Atomic) != takes_atomics) return;
      const Value pointer = access.operands.front();
      if (!is_banked(kernel.type_of(pointer))) return;
      const std::size_t index = index_for(roots.of(pointer), kernel.type_of(pointer));
      const Shape moved = shape_of(kernel, access);
      unsigned& widest = widest_atomics[index];
      if (takes_atomics) widest = std::max(widest, ir::bit_width(moved.type));
      std::optional<Shape>& element = banks_[index].element;
      element = common_element(element.value_or(moved), moved, widest);
    });
  }
}

// The dynamic block has no known end, so it is last in its bank, and that bank is last of all.
void Banks::place_variables(const ir::GpuKernel& kernel) {
  const std::vector<ir::Variable>& variables = kernel.function().variables;
  if (kernel.dynamic_block) banks_[bank_of_[*kernel.dynamic_block]].ends_in_dynamic_block = true;
  std::vector<std::uint32_t> order(variables.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t i) {
    return std::tuple(banks_[bank_of_[i]].ends_in_dynamic_block, bank_of_[i],
                      i == kernel.dynamic_block, i);
  });

  addresses_.resize(variables.size());
  std::uint64_t end = 0;  // No variable is at null.
  for (const std::uint32_t i : order) {
    Bank& bank = banks_[bank_of_[i]];
    if (bank.address == 0) end = bank.address = align_up(end + 1, kBankAlignment);
    const unsigned step = bank.element ? bank.element->size() : 1;
    addresses_[i] = end = align_up(end, std::max(variables[i].alignment, step));
    if (i != kernel.dynamic_block) end += align_up(variables[i].size, step);
    bank.size = end - bank.address;
  }
}

std::uint64_t Banks::local_memory() const {
  LocalMemoryBound bound;
  for (const Bank& bank : banks_) {
    if (bank.pointer_type == Type::LocalPointer && bank.element)
      bound.add(bank.size, bank.element->size());
  }
  return bound.bytes();
}

// Pointers are never loaded as such, so none that `roots` knows is replaced.
void Banks::fit_accesses(ir::Function& kernel) const {
  const ir::Roots roots(kernel);
  ir::expand_instructions(
      kernel, [&](Builder& builder, const Instruction& access) -> ir::Expansion {
        if (!ir::is_memory_access(access.op)) return std::nullopt;
        const Value pointer = access.operands.front();
        const Type space = kernel.type_of(pointer);
        if (!is_banked(space)) return std::nullopt;
        const Shape element = *banks_[index_for(roots.of(pointer), space)].element;
        const Shape moved = shape_of(kernel, access);
        if (moved == element) return std::nullopt;
        return moved.size() < element.size()
                   ? access_part_of_element(builder, access, moved, element.type)
                   : access_elements(builder, access, moved, element.type);
      });
}

}  // namespace gantry::vulkan
