// Random pure expressions, over the values that are in scope.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <vector>

#include "gantry/ir/builder.hpp"

namespace gantry::ir::testing {

// Gives the same numbers with every standard library.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }
  std::uint32_t below(std::size_t limit) { return static_cast<std::uint32_t>(bits() % limit); }
  bool one_in(unsigned odds) { return below(odds) == 0; }

  template <typename T>
  T among(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  // One of the operations from `first` to `last`.
  Op between(Op first, Op last) {
    const auto lowest = static_cast<unsigned>(first);
    return static_cast<Op>(lowest + below(static_cast<unsigned>(last) - lowest + 1));
  }

 private:
  std::mt19937_64 engine_;
};

enum class Spread : std::uint8_t { Uniform, Any };

class RandomValues {
 public:
  RandomValues(Builder& builder, Dice& dice) : builder_(builder), dice_(dice) {}

  void add(Value value, Spread spread = Spread::Any) { pool_.push_back({value, spread}); }

  // Forgets what `body` adds.
  std::vector<Value> in_scope(const Builder::Body& body);

  Type memory_type();  // An integer or a float.
  Type any_type();

  // A value in scope, or a new expression of those.
  Value make(Type type, Spread spread = Spread::Any, unsigned depth = 2);

  // The same number, with zero for any NaN, whose bits IEEE leaves open.
  Value without_nan(Value value);
  // An integer that tells any two values apart, other than NaNs.
  Value fingerprint(Value value);

 private:
  struct Entry {
    Value value;
    Spread spread;
  };

  Type integer();
  Value constant(Type type);
  Value reuse(Type type, Spread spread);
  Value convert(Value value, Type type);
  Value make_bool(Spread spread, unsigned depth);
  Value make_integer(Type type, Spread spread, unsigned depth);
  Value make_float(Type type, Spread spread, unsigned depth);

  Builder& builder_;
  Dice& dice_;
  std::vector<Entry> pool_;
};

}  // namespace gantry::ir::testing
