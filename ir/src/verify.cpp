#include "gantry/ir/verify.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <set>
#include <span>

#include "gantry/error.hpp"
#include "gantry/ir/analysis/call_order.hpp"
#include "gantry/ir/text.hpp"
#include "gantry/ir/walk.hpp"
#include "gantry/names.hpp"

namespace gantry::ir {
namespace {

bool is_integer_or_bool(Type type) { return type == Type::Bool || is_integer(type); }

bool converts(Op op, Type from, Type to) {
  switch (op) {
    case Op::Truncate: return is_integer(from) && is_integer(to) && to < from;
    case Op::SignExtend:
    case Op::ZeroExtend: return is_integer_or_bool(from) && is_integer(to) && to > from;
    case Op::FloatConvert: return is_float(from) && is_float(to) && to != from;
    case Op::SignedToFloat:
    case Op::UnsignedToFloat: return is_integer(from) && is_float(to);
    case Op::FloatToSigned:
    case Op::FloatToUnsigned: return is_float(from) && is_integer(to);
    default: return bit_width(from) == bit_width(to) && is_integer(from) != is_integer(to);
  }
}

// Whether arithmetic or a comparison works on this type.
bool applies_to(Op op, Type type) {
  if (is_float_arithmetic(op) || op >= Op::FloatEqual) return is_float(type);
  switch (op) {
    case Op::And:
    case Op::Or:
    case Op::Xor: return is_integer_or_bool(type);
    case Op::Equal:
    case Op::NotEqual: return !is_float(type);
    case Op::UnsignedLess:
    case Op::UnsignedLessEqual: return is_integer(type) || is_pointer(type);
    default: return is_integer(type);
  }
}

Type pointer_type_of(gantry_parameter_kind kind) {
  if (kind == GANTRY_PARAMETER_GLOBAL) return Type::GlobalPointer;
  return kind == GANTRY_PARAMETER_LOCAL ? Type::LocalPointer : Type::ConstantPointer;
}

class FunctionVerifier {
 public:
  FunctionVerifier(const Module& module, const Function& function)
      : module_(module),
        function_(function),
        states_(function.types.size()),
        place_(function.location) {}

  void check_body() {
    check_declarations();
    check_block(function_.body, nullptr, 0);
  }

  // Needs every function's body checked, since it reads the types of callees.
  void check_calls(const Block& block) {
    for (const Instruction& instruction : block.instructions) {
      for (const Block& nested : instruction.blocks) check_calls(nested);
      if (instruction.op != Op::Call) continue;
      look_at(instruction);
      const Function& callee = module_.functions[instruction.index];
      require(same_types(instruction.operands, callee.body.parameters, callee),
              "the operands do not match the callee's parameters");
      require(same_types(instruction.results, callee.body.yields, callee),
              "the results do not match what the callee yields");
    }
  }

 private:
  enum class State : std::uint8_t { Undefined, Visible, Ended };
  using Values = std::span<const Value>;

  void look_at(const Instruction& instruction) {
    place_ = instruction.location;
    subject_ = name_of(instruction.op);
  }

  void require(bool holds, std::string_view fault) const {
    if (holds) return;
    throw Error(GANTRY_ERROR_COMPILE,
                fmt::format("{}: invalid IR in '{}': {}: {}", describe(module_, place_),
                            function_.name, subject_, fault));
  }

  Type type_of(Value value) const { return function_.type_of(value); }

  bool same_types(Values ours, Values theirs, const Function& their_function) const {
    return std::ranges::equal(ours, theirs, [&](Value our, Value their) {
      return type_of(our) == their_function.type_of(their);
    });
  }
  bool same_types(Values left, Values right) const { return same_types(left, right, function_); }

  bool all_are(Type type, Values values) const {
    return std::ranges::all_of(values, [&](Value value) { return type_of(value) == type; });
  }

  void check_location(Location location) const {
    require(location.file == 0 || location.file < module_.files.size(), "no such file");
  }

  void check_declarations() {
    check_location(function_.location);
    for (const Type type : function_.types) require(type <= Type::ConstantPointer, "unknown type");
    if (function_.is_kernel) {
      require(function_.body.parameters.empty() && function_.body.yields.empty(),
              "a kernel's body takes and yields nothing");
      const auto unset = std::ranges::count(function_.required_local_size, 0U);
      require(unset == 0 || unset == 3, "the required local size has an axis of 0");
    } else {
      require(function_.parameters.empty(), "only a kernel declares parameters");
    }
    for (const Parameter& parameter : function_.parameters) check_parameter(parameter);
    for (const Variable& variable : function_.variables) {
      subject_ = variable.name;
      check_location(variable.location);
      require(variable.pointer_type == Type::PrivatePointer ||
                  variable.pointer_type == Type::LocalPointer,
              "a variable is private or local");
      require(std::has_single_bit(variable.alignment), "the alignment is not a power of two");
    }
  }

  void check_parameter(const Parameter& parameter) {
    subject_ = parameter.name;
    require(std::has_single_bit(parameter.alignment), "the alignment is not a power of two");
    for (const Field& field : parameter.fields) {
      require(field.offset + std::uint64_t{field.count} * size_of(field.dtype) <= parameter.size,
              "a field lies outside the parameter");
    }
    if (parameter.hidden == GANTRY_HIDDEN_BUFFER_SIZE ||
        parameter.hidden == GANTRY_HIDDEN_IMAGE_LAYOUT) {
      require(parameter.hidden_index < &parameter - function_.parameters.data(),
              "no such parameter comes before it");
    } else if (parameter.hidden == GANTRY_HIDDEN_GLOBAL_OFFSET) {
      require(parameter.hidden_index < 3, "no such axis");
    }
  }

  void define(Values values) {
    for (const Value value : values) {
      require(states_[index_of(value)] == State::Undefined, "a value is defined twice");
      states_[index_of(value)] = State::Visible;
    }
  }

  void end_scope(Values values) {
    for (const Value value : values) states_[index_of(value)] = State::Ended;
  }

  void check_exist(Values values) const {
    for (const Value value : values) require(index_of(value) < states_.size(), "no such value");
  }

  void check_visible(Values values) const {
    check_exist(values);
    for (const Value value : values) {
      require(states_[index_of(value)] != State::Undefined,
              "a value is used before its definition");
      require(states_[index_of(value)] != State::Ended, "a value is used outside its block");
    }
  }

  void check_block(const Block& block, const Instruction* owner, unsigned depth) {
    require(depth <= kMaxNesting, "blocks nest too deeply");
    check_exist(block.parameters);
    define(block.parameters);
    for (const Instruction& instruction : block.instructions) {
      check_instruction(instruction, owner, depth);
    }
    if (owner != nullptr) look_at(*owner);
    check_visible(block.yields);
    end_scope(block.parameters);
    for (const Instruction& instruction : block.instructions) end_scope(instruction.results);
  }

  void check_instruction(const Instruction& instruction, const Instruction* owner, unsigned depth) {
    require(instruction.op <= kLastOp, "unknown operation");
    look_at(instruction);
    check_location(instruction.location);
    check_visible(instruction.operands);
    check_exist(instruction.results);
    check_marks(instruction);
    for (const Block& block : instruction.blocks) check_block(block, &instruction, depth + 1);

    if (instruction.op == Op::Builtin || instruction.op == Op::Call) {
      check_callee(instruction);
    } else if (is_pure(instruction.op)) {
      require(instruction.results.size() == 1, "expected one result");
      check_pure(instruction, type_of(instruction.result()));
    } else if (instruction.op < Op::If) {
      check_memory(instruction);
    } else {
      check_control(instruction, owner);
    }
    define(instruction.results);
  }

  void check_marks(const Instruction& instruction) const {
    const Op op = instruction.op;
    require(!instruction.no_signed_wrap || op == Op::Add || op == Op::Sub || op == Op::Mul,
            "cannot be marked nsw");
    require(!instruction.is_volatile || op == Op::Load || op == Op::Store, "cannot be volatile");
    require(instruction.cases.empty() || op == Op::Switch, "cannot have cases");
    require(instruction.blocks.empty() || op == Op::If || op == Op::Switch || op == Op::Loop,
            "cannot own blocks");
  }

  void require_operands(const Instruction& instruction, std::size_t count) const {
    require(instruction.operands.size() == count, "wrong number of operands");
  }

  void check_callee(const Instruction& call) const {
    if (call.op == Op::Call) {
      require(call.index < module_.functions.size(), "no such function");
      require(!module_.functions[call.index].is_kernel, "a kernel cannot be called");
      return;
    }
    require(!call.name.empty() && !call.results.empty(), "expected a name and a result");
    for (const Value operand : call.operands) {
      require(!is_pointer(type_of(operand)), "an operand is a pointer");
    }
  }

  void check_pure(const Instruction& instruction, Type result) const {
    const Op op = instruction.op;
    const Values operands = instruction.operands;
    if (is_conversion(op)) {
      require_operands(instruction, 1);
      require(converts(op, type_of(operands[0]), result), "cannot convert between these types");
    } else if (op == Op::Select) {
      require_operands(instruction, 3);
      require(type_of(operands[0]) == Type::Bool, "the condition is not a bool");
      require(all_are(result, operands.subspan(1)), "the choices differ from the result in type");
    } else if (op == Op::Offset) {
      require_operands(instruction, 2);
      require(
          is_pointer(result) && type_of(operands[0]) == result && type_of(operands[1]) == Type::I64,
          "expected a pointer of the result's type and an i64");
    } else if (is_integer_arithmetic(op) || is_float_arithmetic(op) || is_comparison(op)) {
      require_operands(instruction, op == Op::FloatNegate ? 1 : op == Op::FloatMulAdd ? 3 : 2);
      const Type type = type_of(operands[0]);
      require(all_are(type, operands), "the operands differ in type");
      require(applies_to(op, type), "does not apply to this type");
      require(result == (is_comparison(op) ? Type::Bool : type), "wrong result type");
    } else {
      require_operands(instruction, 0);
      require(result == type_of_leaf(instruction, result), "wrong result type");
    }
  }

  // The type that a pure instruction without operands must have.
  Type type_of_leaf(const Instruction& leaf, Type declared) const {
    switch (leaf.op) {
      case Op::Constant:
        require(
            leaf.immediate == (is_pointer(declared) ? 0 : as_unsigned(declared, leaf.immediate)),
            "the bits do not fit the type");
        return declared;
      case Op::Argument: return type_of_argument(leaf, declared);
      case Op::VariableAddress:
        require(leaf.index < function_.variables.size(), "no such variable");
        return function_.variables[leaf.index].pointer_type;
      case Op::ConstantAddress:
        require(leaf.index < module_.constants.size(), "no such constant");
        return Type::ConstantPointer;
      case Op::WorkDimensions: return Type::I32;
      default: require(leaf.index < 3, "no such axis"); return Type::I64;
    }
  }

  Type type_of_argument(const Instruction& argument, Type declared) const {
    require(argument.index < function_.parameters.size(), "no such parameter");
    const Parameter& parameter = function_.parameters[argument.index];
    if (parameter.kind != GANTRY_PARAMETER_VALUE) {
      require(argument.immediate == 0, "a pointer is read whole");
      return pointer_type_of(parameter.kind);
    }
    require(declared != Type::Bool, "a bool is never in memory");
    require(argument.immediate <= parameter.size &&
                byte_size(declared) <= parameter.size - argument.immediate,
            "reads past the end of the parameter");
    return declared;
  }

  void check_memory(const Instruction& instruction) const {
    if (instruction.op == Op::Fence || instruction.op == Op::Barrier) {
      require(instruction.operands.empty() && instruction.results.empty(),
              "has no operands or results");
      require(instruction.index <= (kLocalMemory | kGlobalMemory), "unknown memory scope");
      return;
    }
    const Values operands = instruction.operands;
    require(!operands.empty() && is_pointer(type_of(operands[0])), "expected a pointer");
    if (instruction.op == Op::Atomic) return check_atomic(instruction);

    const bool is_load = instruction.op == Op::Load;
    const Values moved = moved_values(instruction);
    require(is_load ? operands.size() == 1 : instruction.results.empty(),
            "too many operands or results");
    require(!moved.empty() && all_are(type_of(moved[0]), moved), "expected scalars of one type");
    require(type_of(moved[0]) != Type::Bool, "a bool is never in memory");
    require(std::has_single_bit(instruction.immediate), "the alignment is not a power of two");
    require(is_load || type_of(operands[0]) != Type::ConstantPointer, "writes constant memory");
  }

  void check_atomic(const Instruction& atomic) const {
    constexpr auto kCompareExchange = static_cast<std::uint32_t>(AtomicOp::CompareExchange);
    require(atomic.index <= kCompareExchange, "unknown atomic operation");
    require_operands(atomic, atomic.index == kCompareExchange ? 3 : 2);
    const Type space = type_of(atomic.operands[0]);
    require(space == Type::GlobalPointer || space == Type::LocalPointer,
            "expected a global or local pointer");
    const Type type = type_of(atomic.operands[1]);
    const bool adds_reals = static_cast<AtomicOp>(atomic.index) == AtomicOp::Add &&
                            (type == Type::F32 || type == Type::F64);
    require(atomic.results.size() == 1 && (is_integer(type) || adds_reals) &&
                type_of(atomic.result()) == type && type_of(atomic.operands.back()) == type,
            "expected integers of one type");
  }

  void check_control(const Instruction& instruction, const Instruction* owner) const {
    const Values operands = instruction.operands;
    if (instruction.op == Op::Loop) {
      require(instruction.blocks.size() == 1, "expected one block");
      const Block& body = instruction.blocks[0];
      require(same_types(operands, body.parameters), "the operands do not match the parameters");
      require(same_types(body.yields, body.parameters), "the yields do not match the parameters");
      return;
    }
    require(!operands.empty(), "expected a condition");
    if (instruction.op == Op::Switch) {
      check_cases(instruction);
    } else {
      require(type_of(operands[0]) == Type::Bool, "the condition is not a bool");
    }
    if (instruction.op == Op::BreakIf) {
      require(owner != nullptr && owner->op == Op::Loop, "does not stand directly in a loop");
      require(instruction.results.empty() && same_types(operands.subspan(1), owner->results),
              "the operands do not match the loop's results");
      return;
    }
    require_operands(instruction, 1);
    const std::size_t arms = instruction.op == Op::If ? 2 : instruction.cases.size() + 1;
    require(instruction.blocks.size() == arms, "wrong number of blocks");
    for (const Block& arm : instruction.blocks) {
      require(arm.parameters.empty(), "only a loop's block has parameters");
      require(same_types(arm.yields, instruction.results), "the yields do not match the results");
    }
  }

  void check_cases(const Instruction& choice) const {
    const Type type = type_of(choice.operands[0]);
    require(is_integer(type), "the selector is not an integer");
    std::set<std::uint64_t> seen;
    for (const std::vector<std::uint64_t>& labels : choice.cases) {
      require(!labels.empty(), "a case has no label");
      for (const std::uint64_t label : labels) {
        require(label == as_unsigned(type, label), "a label does not fit the selector's type");
        require(seen.insert(label).second, "a label is repeated");
      }
    }
  }

  const Module& module_;
  const Function& function_;
  std::vector<State> states_;
  // What a message would be about.
  Location place_;
  std::string_view subject_ = "function";
};

}  // namespace

void verify(const Module& module) {
  for (const Constant& constant : module.constants) {
    if (std::has_single_bit(constant.alignment)) continue;
    throw Error(GANTRY_ERROR_COMPILE,
                fmt::format("invalid IR: the alignment of constant '{}' is not a power of two",
                            constant.name));
  }
  for (const Function& function : module.functions) FunctionVerifier(module, function).check_body();
  for (const Function& function : module.functions) {
    FunctionVerifier(module, function).check_calls(function.body);
  }
  callees_first(module);  // Rejects recursion.
}

}  // namespace gantry::ir
