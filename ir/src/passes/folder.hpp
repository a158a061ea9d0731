// Builds a function's body so that no pure instruction is foldable or repeats a visible one.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "gantry/ir/module.hpp"

namespace gantry::ir {

// A pure instruction other than a Builtin, as a plain value.
struct Expression {
  Op op = Op::Load;  // Load stands for any value that no expression defines.
  Type type = Type::Bool;
  std::uint8_t arity = 0;
  bool no_signed_wrap = false;
  std::array<Value, 3> operands{};
  std::uint32_t index = 0;
  std::uint64_t immediate = 0;

  bool operator==(const Expression&) const = default;
};

// The comparison that is true exactly when this one is false, if there is one.
std::optional<Expression> inverse_of(Expression comparison);

class Folder {
 public:
  // `function` starts with no values and an empty body.
  explicit Folder(Function& function);

  // Puts the instructions without operands, and then the outermost block, into the function.
  void finish();

  void set_location(Location location) { location_ = location; }

  // What is made or assumed between these two calls is forgotten after the second, which returns
  // the instructions.
  void open_scope();
  std::vector<Instruction> close_scope();

  // A value equal to `expression`: an existing one, or the result of new instructions.
  Value make(Expression expression);
  Value constant(Type type, std::uint64_t bits);
  Value boolean(bool value) { return constant(Type::Bool, value ? 1 : 0); }
  Value unary(Op op, Value operand, Type type);
  Value binary(Op op, Value left, Value right, bool no_signed_wrap = false);
  Value select(Value condition, Value if_true, Value if_false);
  Value logical_not(Value condition) { return binary(Op::Xor, condition, boolean(true)); }

  // For what is not an expression.
  Value new_value(Type type);
  void append(Instruction instruction);
  // Appends an instruction from a closed scope, which makes its results visible again.
  void readmit(Instruction instruction);

  Type type_of(Value value) const { return function_.type_of(value); }
  Expression definition(Value value) const { return nodes_[index_of(value)].expression; }
  std::optional<std::uint64_t> bits_of(Value value) const;
  bool is_visible(Value value) const { return is_open_[nodes_[index_of(value)].scope]; }
  // A value, if one has been made, that is true exactly when `condition` is false.
  std::optional<Value> negation_of(Value condition) const;

  void assume(Value condition, bool holds, unsigned depth = 0);
  // A constant for a condition that has been assumed, or else `value`. The answer holds only in
  // this scope, so it must not feed an expression, which may be moved out of the scope.
  Value under_assumptions(Value value);

 private:
  struct Node {
    Expression expression;
    std::uint32_t scope = 0;
    std::optional<std::uint32_t> assumed_in;
    bool is_assumed_true = false;
  };
  struct Scope {
    std::uint32_t id = 0;
    std::vector<Instruction> instructions;
  };
  struct Hash {
    std::size_t operator()(const Expression& expression) const;
  };

  std::optional<Value> evaluate_constants(const Expression& expression);
  std::optional<Value> find(const Expression& expression) const;
  std::optional<bool> assumption(Value condition) const;

  Function& function_;
  Location location_;
  std::vector<Node> nodes_;    // Of each value.
  std::vector<Scope> scopes_;  // Those that are open. The first holds what has no operands.
  std::vector<bool> is_open_;  // Of each scope there has been.
  std::unordered_map<Expression, Value, Hash> latest_;
};

// A simpler equivalent, by algebra. `expression` has an operand that is not constant.
std::optional<Value> apply_identities(Folder& folder, const Expression& expression);

}  // namespace gantry::ir
