// Tools for the rewrites of lower_for_gpu, and for those that one backend adds.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "gantry/ir/builder.hpp"
#include "gantry/ir/walk.hpp"
#include "gantry/sdk/rounding.hpp"

namespace gantry::ir {

// The values that stand for an instruction's results, or nothing if it stays.
using Expansion = std::optional<std::vector<Value>>;

// Offers each instruction to `expand`, inner ones first. What that emits takes its place.
void expand_instructions(Function& function,
                         const std::function<Expansion(Builder&, const Instruction&)>& expand);

// The same bytes, lowest first, as values of another type.
std::vector<Value> regroup(Builder& builder, std::span<const Value> values, Type type);

struct ByteOfWord {
  Value word;  // An I32.
  std::uint64_t place;
};

// Where `value` was cut from, if it is such a byte.
std::optional<ByteOfWord> as_byte_of_word(const Function& function, const Definitions& definitions,
                                          Value value);

}  // namespace gantry::ir
