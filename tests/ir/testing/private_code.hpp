// Random control flow, and statements on a function's own variables. They are all that a helper
// has.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "gantry/ir/builder.hpp"
#include "random_values.hpp"

namespace gantry::ir::testing {

class PrivateCode {
 public:
  PrivateCode(const Module& module, Function& function, Dice& source, unsigned statements)
      : builder(function, function.body),
        dice(source),
        values(builder, dice),
        module_(module),
        budget_(statements) {}
  PrivateCode(const PrivateCode&) = delete;
  PrivateCode& operator=(const PrivateCode&) = delete;
  virtual ~PrivateCode() = default;

  // A helper takes the address of an int, and an int, and gives a long.
  void write_helper() {
    Function& helper = builder.function();
    const Value pointer = helper.new_value(Type::PrivatePointer);
    helper.body.parameters = {pointer, helper.new_value(Type::I32)};
    values.add(helper.body.parameters[1]);
    values.add(builder.load(Type::I32, pointer));
    declare_variables();
    write_statements(0);
    builder.store(pointer, values.make(Type::I32));
    helper.body.yields = {checksum()};
  }

 protected:
  virtual void write_simple_statement() { access_private(); }
  virtual Value make_condition() { return values.make(Type::Bool, any_spread()); }

  Spread any_spread() { return dice.among({Spread::Uniform, Spread::Any}); }
  Value int32(std::uint64_t bits) { return builder.constant(Type::I32, bits); }
  Value with(Op op, Value left, std::uint64_t right) {
    return builder.binary(op, left, builder.constant(builder.type_of(left), right));
  }

  Value element(Value base, Value index, std::uint64_t size, bool is_signed = false) {
    return builder.offset(base, with(Op::Mul, builder.resize(index, Type::I64, is_signed), size));
  }

  // Makes the results depend on `value`.
  void observe(Value value) {
    values.add(value);
    const Value scaled = with(Op::Mul, builder.load(Type::I64, hash_), 1'000'003);
    builder.store(hash_, builder.binary(Op::Add, scaled, values.fingerprint(value)));
  }

  void observe_load(Type type, Value pointer, unsigned count = 1) {
    const std::vector<Type> types(count, type);
    const Instruction load{.op = Op::Load, .operands = {pointer}, .immediate = byte_size(type)};
    for (const Value scalar : std::vector{builder.append(load, types).results}) observe(scalar);
  }

  void store_random(Type type, Value pointer, unsigned count = 1) {
    Instruction store{.op = Op::Store, .operands = {pointer}, .immediate = byte_size(type)};
    while (store.operands.size() <= count)
      store.operands.push_back(values.without_nan(values.make(type)));
    builder.append(std::move(store));
  }

  void declare_variables() {
    const auto declare = [&](const char* name, Type type, unsigned count) {
      const Value address =
          builder.variable({name, Type::PrivatePointer, std::uint64_t{byte_size(type)} * count, 8});
      for (unsigned i = 0; i < count; ++i) {
        builder.store(element(address, int32(i), byte_size(type)), builder.constant(type, i));
      }
      return address;
    };
    hash_ = declare("hash", Type::I64, 1);
    flag_ = declare("flag", Type::I8, 1);
    blob_ = declare("blob", Type::I64, 2);
    pair_ = declare("pair", Type::I32, 2);
    indexed_ = declare("indexed", Type::I32, kArrayLength);
    counted_ = declare("counted", Type::I32, kArrayLength);
    pointer_ = builder.variable({"pointer", Type::PrivatePointer, 8, 8});
    builder.store(pointer_, pair_);
  }

  Value checksum() {
    observe_load(Type::I8, flag_);
    observe_load(Type::I64, blob_, 2);
    observe_load(Type::I32, pair_, 2);
    observe_load(Type::I32, indexed_, kArrayLength);
    observe_load(Type::I32, counted_, kArrayLength);
    return builder.load(Type::I64, hash_);
  }

  void write_statements(unsigned depth) {
    for (unsigned left = depth == 0 ? budget_ : dice.below(4); left != 0 && budget_ != 0; --left) {
      builder.set_location({0, budget_--, 1});
      switch (dice.below(depth < kDeepestStatement ? 14 : 8)) {
        case 8:
        case 9:
        case 10: write_if(depth + 1); break;
        case 11: write_switch(depth + 1); break;
        case 12:
        case 13: write_loop(depth + 1); break;
        default: write_simple_statement();
      }
    }
  }

  void access_private() {
    const auto access = [&](Type type, Value pointer, unsigned count = 1) {
      dice.one_in(2) ? store_random(type, pointer, count) : observe_load(type, pointer, count);
    };
    switch (dice.below(8)) {
      case 0: {
        const Type type = values.memory_type();
        const unsigned first = dice.below(16 / byte_size(type));
        const unsigned count = 1 + dice.below(std::min(4U, 16 / byte_size(type) - first));
        return access(type, element(blob_, int32(first), byte_size(type)), count);
      }
      case 1:
        return access(
            Type::I32,
            element(indexed_, with(Op::UnsignedRem, values.make(Type::I32), kArrayLength), 4));
      case 2: {
        const Value index = counter_ ? *counter_ : int32(dice.below(kArrayLength));
        return access(Type::I32, element(counted_, index, 4));
      }
      case 3: return access(Type::I32, builder.load(Type::PrivatePointer, pointer_));
      case 4: return builder.store(pointer_, element(pair_, int32(dice.below(2)), 4));
      case 5:
        values.add(with(Op::NotEqual, builder.load(Type::I8, flag_), 0));
        return builder.store(flag_, builder.resize(values.make(Type::Bool), Type::I8, false));
      case 6: return write_call();
      default: return observe(values.make(values.any_type(), Spread::Any, 3));
    }
  }

  Builder builder;
  Dice& dice;
  RandomValues values;

 private:
  static constexpr std::uint32_t kArrayLength = 8;
  static constexpr unsigned kDeepestStatement = 4;

  void write_call() {
    if (module_.functions.empty()) return;
    const Instruction call{.op = Op::Call,
                           .operands = {pair_, values.make(Type::I32)},
                           .index = dice.below(module_.functions.size())};
    observe(builder.append(call, Type::I64));
  }

  std::vector<Type> make_types() {
    std::vector<Type> types(dice.below(3));
    for (Type& type : types) type = values.any_type();
    return types;
  }

  std::vector<Value> make_values(std::span<const Type> types) {
    std::vector<Value> made;
    for (const Type type : types) made.push_back(values.make(type, Spread::Any, 1));
    return made;
  }

  Builder::Body arm(std::span<const Type> types, unsigned depth) {
    return [=, this] {
      return values.in_scope([&] {
        write_statements(depth);
        return make_values(types);
      });
    };
  }

  void write_if(unsigned depth) {
    const std::vector<Type> types = make_types();
    const Value condition = make_condition();
    for (const Value result : builder.if_else(condition, arm(types, depth), arm(types, depth))) {
      observe(result);
    }
  }

  void write_switch(unsigned depth) {
    const std::vector<Type> types = make_types();
    const Value selector = with(Op::And, values.make(Type::I32, any_spread()), 7);
    Instruction choice{.op = Op::Switch, .operands = {selector}, .cases = {{0, 5}, {1}, {2, 3, 7}}};
    choice.cases.resize(dice.below(4));
    while (choice.blocks.size() <= choice.cases.size()) {
      choice.blocks.push_back(builder.block(arm(types, depth)));
    }
    for (const Value result : std::vector{builder.append(std::move(choice), types).results}) {
      observe(result);
    }
  }

  // Counts up to a constant, a uniform or a varying limit, and may have other exits.
  void write_loop(unsigned depth) {
    const std::vector<Type> carried = make_types();
    const std::vector<Type> results = make_types();
    const bool is_counted = dice.one_in(3);
    const Value limit =
        is_counted ? int32(dice.below(5)) : with(Op::And, values.make(Type::I32, any_spread()), 3);
    std::vector<Value> initial = make_values(carried);
    initial.push_back(int32(0));

    const auto iteration = [&](std::span<const Value> parameters) {
      const Value counter = parameters.back();
      for (const Value parameter : parameters) {
        values.add(parameter, parameter == counter ? Spread::Uniform : Spread::Any);
      }
      const auto outer_counter = std::exchange(counter_, is_counted ? counter : counter_);
      if (dice.one_in(3)) write_statements(depth);
      builder.break_if(builder.binary(Op::SignedLessEqual, limit, counter), make_values(results));
      write_statements(depth);
      if (is_counted) store_random(Type::I32, element(counted_, counter, 4));
      while (dice.one_in(is_counted ? 8 : 3)) {
        const Value condition = make_condition();
        builder.break_if(condition, make_values(results));
        write_statements(depth);
      }
      counter_ = outer_counter;
      std::vector<Value> next = make_values(carried);
      next.push_back(builder.binary(Op::Add, counter, int32(1), true));
      return next;
    };
    const auto scoped = [&](auto parameters) {
      return values.in_scope([&] { return iteration(parameters); });
    };
    for (const Value result : builder.loop(initial, scoped)) observe(result);
  }

  const Module& module_;          // With the helpers written so far.
  unsigned budget_;               // Of statements.
  std::optional<Value> counter_;  // Of the innermost loop with a constant limit.
  Value hash_{}, flag_{}, blob_{}, pair_{}, indexed_{}, counted_{}, pointer_{};
};

}  // namespace gantry::ir::testing
