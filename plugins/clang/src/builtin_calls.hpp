// Calls of OpenCL C's built-in functions. Knows nothing of Clang.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "emitter.hpp"

namespace gantry::frontend {

struct BuiltinArgument {
  Shape shape;
  Values values;
  Shape pointee;                          // For a pointer.
  std::optional<std::uint64_t> constant;  // For a first argument that is a constant integer.

  Value operator[](unsigned index) const { return component(values, index); }
};

// Clang has already picked the overload and converted the arguments.
struct BuiltinCall {
  std::string_view name;
  std::vector<BuiltinArgument> arguments;
  Shape result;
  bool is_relaxed = false;  // Under -cl-fast-relaxed-math.
};

// Each of these emits the call and gives its result, or emits nothing if it does not know the name.

// Functions of values: maths, integer, common, geometric and relational ones, and conversions.
std::optional<Values> lower_value_builtin(Emitter& emit, const BuiltinCall& call);
// Functions of the launch and of memory: ids, barriers, atomics, loads, stores and copies.
std::optional<Values> lower_device_builtin(Emitter& emit, const BuiltinCall& call);

// The mode that a name ends with, as in "convert_int_rte".
Rounding rounding_named_by(std::string_view name);

}  // namespace gantry::frontend
