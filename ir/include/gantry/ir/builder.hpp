// Appends instructions to a block.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "gantry/ir/module.hpp"

namespace gantry::ir {

class Builder {
 public:
  // Fills a nested block through the same builder, and returns what the block yields.
  using Body = std::function<std::vector<Value>()>;

  Builder(Function& function, Block& block) : function_(&function), block_(&block) {}

  Function& function() const { return *function_; }
  Type type_of(Value value) const { return function_->type_of(value); }

  // Stamped on the instructions that follow.
  Location location() const { return location_; }
  void set_location(Location location) { location_ = location; }

  // Adds `instruction` with new results of these types. The reference lasts until the next one.
  Instruction& append(Instruction instruction, std::span<const Type> result_types = {});
  Value append(Instruction instruction, Type result_type);

  // Adds an instruction that already has its results and location.
  void insert(Instruction instruction);

  // Makes a block of what `body` emits.
  Block block(const Body& body);

  Value constant(Type type, std::uint64_t bits);
  Value boolean(bool value) { return constant(Type::Bool, value ? 1 : 0); }
  Value launch_query(Op op, unsigned axis);

  // Arithmetic or a comparison.
  Value binary(Op op, Value left, Value right, bool no_signed_wrap = false);
  // One of the four divisions, guarded: by 0 is by 1, and a quotient that overflows wraps.
  Value divide(Op op, Value dividend, Value divisor);
  // One of the three shifts, with the count, of any integer type, masked to below the width.
  Value shift(Op op, Value value, Value count);
  Value logical_not(Value condition) { return binary(Op::Xor, condition, boolean(true)); }
  Value select(Value condition, Value if_true, Value if_false);
  Value convert(Op op, Value value, Type type);
  // The same bits as any type of that width.
  Value reinterpret(Value value, Type type);
  // Truncates, extends or keeps an integer.
  Value resize(Value value, Type type, bool is_signed);

  // Declares a variable and gives its address.
  Value variable(Variable variable);
  Value offset(Value pointer, Value bytes);
  // A single scalar, aligned to its size.
  Value load(Type type, Value pointer);
  void store(Value pointer, Value value);
  void barrier(std::uint32_t scopes);

  std::vector<Value> if_else(Value condition, const Body& then_body, const Body& else_body);
  void if_then(Value condition, const std::function<void()>& then_body);
  // `body` takes the block's parameters and returns their next values. The results have the types
  // that its break_if calls give.
  std::vector<Value> loop(std::vector<Value> initial,
                          const std::function<std::vector<Value>(std::span<const Value>)>& body,
                          std::uint32_t unroll_hint = 0);
  void break_if(Value condition, std::span<const Value> results = {});

 private:
  std::vector<Type> types_of(std::span<const Value> values) const;

  Function* function_;
  Block* block_;
  Location location_;
};

}  // namespace gantry::ir
