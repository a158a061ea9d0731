// Reductions as steps of a plan, for the operations that are built on them.
#pragma once

#include <cstdint>

#include "tiles/walk.hpp"

namespace gantry::library {

struct TypedMemory {
  TypedMemory(const Operand& operand) : memory(operand), dtype(scalar_of(operand.dtype)) {}
  TypedMemory(Memory where, gantry_dtype type) : memory(where), dtype(type) {}

  Memory memory;
  gantry_dtype dtype;
};

// How values are combined.
struct Combination {
  enum Kind : std::uint8_t { Sum, Min, Max };

  static sdk::Option option();
  // Reads the option, and checks that `out` has a dtype that can hold what it makes of `in`.
  static Combination of(const sdk::Options& options, const Operand& out, const Operand& in);

  // The type in which the work is done.
  gantry_dtype total_type() const;
  // Supplies what teams.cl needs.
  void define_in(Program& program) const;

  Kind kind;
  gantry_dtype result;
};

// These two throw unless `operand` has values that can be compared, or integers that reach
// `largest`.
void require_ordered(const Operand& operand);
void require_room(const Operand& operand, std::uint64_t largest, std::string_view what);

// Complex numbers are summed as two columns of real ones.
AxisSplit as_real_numbers(AxisSplit shape, gantry_dtype dtype);

struct Reducer {
  // Gives each line's total to `out`, an [outer, inner] array.
  void reduce(TypedMemory out, TypedMemory in, AxisSplit shape) const;
  // Gives each chunk's total to a new [outer, chunks, inner] array.
  TypedMemory reduce_chunks(TypedMemory in, const Walk& walk) const;
  // A program of `source`, which follows tiles.cl and teams.cl.
  Program program(std::string_view source, TypedMemory out, TypedMemory in, const Walk& walk) const;
  void launch(TypedMemory out, TypedMemory in, const Walk& walk) const;

  const sdk::OperationRequest& request;
  sdk::Answer answer;
  Combination combination;
};

}  // namespace gantry::library
