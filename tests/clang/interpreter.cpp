#include "interpreter.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <span>
#include <stdexcept>

#include "gantry/ir/evaluate.hpp"

namespace gantry::frontend::test {
namespace {

using ir::Op;
using ir::Type;
using Bits = std::uint64_t;
using Operands = std::array<Bits, 3>;
__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

template <typename Real, typename Word>
Bits float_builtin(std::string_view name, const Operands& bits) {
  const auto operand = [&](int index) {
    return std::bit_cast<Real>(static_cast<Word>(bits[index]));
  };
  const Real x = operand(0);
  const Real y = operand(1);
  return std::bit_cast<Word>(name == "fma"        ? std::fma(x, y, operand(2))
                             : name == "fabs"     ? std::fabs(x)
                             : name == "sqrt"     ? std::sqrt(x)
                             : name == "copysign" ? std::copysign(x, y)
                             : name == "floor"    ? std::floor(x)
                             : name == "ceil"     ? std::ceil(x)
                             : name == "trunc"    ? std::trunc(x)
                             : name == "rint"     ? std::rint(x)
                             : name == "fmin"     ? std::fmin(x, y)
                                                  : std::fmax(x, y));
}

Bits core_builtin(std::string_view full_name, Type type, const Operands& bits) {
  const std::string_view name = full_name.substr(0, full_name.find('.'));
  const unsigned width = bit_width(type);
  if (type == Type::F32) return float_builtin<float, std::uint32_t>(name, bits);
  if (type == Type::F64) return float_builtin<double, Bits>(name, bits);
  if (name == "clz") return std::countl_zero(bits[0]) - (64 - width);
  if (name == "popcount") return std::popcount(bits[0]);
  if (full_name.starts_with("mul_hi.u")) return Uint128{bits[0]} * bits[1] >> width;
  return as_unsigned(type, Int128{as_signed(type, bits[0])} * as_signed(type, bits[1]) >> width);
}

class WorkItem {
 public:
  WorkItem(const ir::Module& module, std::span<const void* const> arguments, MulAdd mul_add)
      : module_(module),
        kernel_(module.functions.front()),
        arguments_(arguments),
        mul_add_(mul_add),
        values_(kernel_.types.size()) {
    for (const ir::Variable& variable : kernel_.variables) variables_.emplace_back(variable.size);
  }

  // Gives the BreakIf that left the block, if any.
  const ir::Instruction* run(const ir::Block& block) {
    for (const ir::Instruction& instruction : block.instructions) {
      if (instruction.op != Op::BreakIf) {
        execute(instruction);
      } else if (at(instruction.operands[0]) != 0) {
        return &instruction;
      }
    }
    return nullptr;
  }

 private:
  Bits& at(ir::Value value) { return values_[index_of(value)]; }

  void assign(std::span<const ir::Value> to, std::span<const ir::Value> from) {
    std::vector<Bits> held;
    for (const ir::Value value : from) held.push_back(at(value));
    for (std::size_t index = 0; index < to.size(); ++index) at(to[index]) = held[index];
  }

  void load(const void* address, std::span<const ir::Value> results) {
    const unsigned size = byte_size(kernel_.type_of(results[0]));
    for (std::size_t index = 0; index < results.size(); ++index) {
      std::memcpy(&(at(results[index]) = 0), static_cast<const char*>(address) + index * size,
                  size);
    }
  }

  void store(char* address, std::span<const ir::Value> values) {
    const unsigned size = byte_size(kernel_.type_of(values[0]));
    for (std::size_t index = 0; index < values.size(); ++index) {
      std::memcpy(address + index * size, &at(values[index]), size);
    }
  }

  std::size_t arm_taken(const ir::Instruction& choice) {
    const Bits selector = at(choice.operands[0]);
    if (choice.op == Op::If) return selector != 0 ? 0 : 1;
    const auto holds_selector = [&](const auto& labels) {
      return std::ranges::count(labels, selector) != 0;
    };
    return std::ranges::find_if(choice.cases, holds_selector) - choice.cases.begin();
  }

  void execute(const ir::Instruction& instruction) {
    const std::span operands{instruction.operands};
    if (instruction.op == Op::Load) {
      load(std::bit_cast<char*>(at(operands[0])), instruction.results);
    } else if (instruction.op == Op::Store) {
      store(std::bit_cast<char*>(at(operands[0])), operands.subspan(1));
    } else if (instruction.op == Op::Argument &&
               !is_pointer(kernel_.type_of(instruction.result()))) {
      load(static_cast<const char*>(arguments_[instruction.index]) + instruction.immediate,
           instruction.results);
    } else if (instruction.op == Op::If || instruction.op == Op::Switch) {
      const ir::Block& arm = instruction.blocks[arm_taken(instruction)];
      run(arm);
      assign(instruction.results, arm.yields);
    } else if (instruction.op == Op::Loop) {
      const ir::Block& body = instruction.blocks.front();
      assign(body.parameters, operands);
      const ir::Instruction* exit = nullptr;
      while ((exit = run(body)) == nullptr) assign(body.parameters, body.yields);
      assign(instruction.results, std::span{exit->operands}.subspan(1));
    } else if (is_pure(instruction.op)) {
      at(instruction.result()) = compute(instruction);
    } else if (instruction.op != Op::Barrier) {
      throw std::logic_error("cannot interpret " + std::string(name_of(instruction.op)));
    }
  }

  Bits compute(const ir::Instruction& instruction) {
    const std::uint32_t index = instruction.index;
    switch (instruction.op) {
      case Op::Constant: return instruction.immediate;
      case Op::Argument: return std::bit_cast<Bits>(arguments_[index]);
      case Op::VariableAddress: return std::bit_cast<Bits>(variables_[index].data());
      case Op::ConstantAddress: return std::bit_cast<Bits>(module_.constants[index].bytes.data());
      case Op::GlobalSize:
      case Op::LocalSize:
      case Op::GroupCount:
      case Op::WorkDimensions: return 1;
      default:
        if (instruction.operands.empty()) return 0;  // An id or an offset.
    }
    Operands bits{};
    std::ranges::transform(instruction.operands, bits.begin(),
                           [&](ir::Value value) { return at(value); });
    const Type type = kernel_.type_of(instruction.operands[0]);
    if (instruction.op == Op::Builtin) return core_builtin(instruction.name, type, bits);
    if (instruction.op == Op::FloatMulAdd && mul_add_ == MulAdd::Split) {
      bits = {evaluate(Op::FloatMul, type, type, bits), bits[2]};
      return evaluate(Op::FloatAdd, type, type, bits);
    }
    return evaluate(instruction.op, type, kernel_.type_of(instruction.result()), bits);
  }

  const ir::Module& module_;
  const ir::Function& kernel_;
  std::span<const void* const> arguments_;
  MulAdd mul_add_;
  std::vector<Bits> values_;
  std::vector<std::vector<char>> variables_;
};

}  // namespace

bool is_core_builtin(std::string_view name) {
  constexpr auto kForFloats = std::to_array<std::string_view>(
      {"sqrt", "fma", "fabs", "copysign", "floor", "ceil", "trunc", "rint", "fmin", "fmax"});
  constexpr auto kForIntegers =
      std::to_array<std::string_view>({"clz.u32", "clz.u64", "popcount.u32", "popcount.u64",
                                       "mul_hi.i32", "mul_hi.u32", "mul_hi.i64", "mul_hi.u64"});
  return std::ranges::count(kForFloats, name.substr(0, name.find('.'))) != 0 ||
         std::ranges::count(kForIntegers, name) != 0;
}

void interpret(const ir::Module& module, std::initializer_list<const void*> arguments,
               MulAdd mul_add) {
  WorkItem(module, arguments, mul_add).run(module.functions.front().body);
}

}  // namespace gantry::frontend::test
