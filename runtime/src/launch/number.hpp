// Gives numbers the type that a parameter or a buffer declares.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "gantry/c/launch.h"
#include "gantry/names.hpp"

namespace gantry::core {

// Whether data of one type may be read as the other without being reinterpreted on purpose.
bool are_compatible(gantry_dtype a, gantry_dtype b);

constexpr bool is_number(const gantry_argument& argument) {
  return argument.kind >= GANTRY_ARGUMENT_INTEGER && argument.kind <= GANTRY_ARGUMENT_REAL;
}

// How many scalars an argument holds. None if it is not a number, nor a list or array of them.
std::optional<std::uint64_t> count_numbers(const gantry_argument& argument);
// One of them, as an argument of its own.
gantry_argument number_at(const gantry_argument& argument, std::uint64_t index);

// Writes a number as a scalar type, unless it does not fit. Floats round to nearest.
bool store_number(const gantry_argument& number, gantry_dtype dtype, void* destination);
gantry_argument load_number(gantry_dtype dtype, const void* source);

// For messages: "the number 2.5", "a list of 3 numbers", "a buffer".
std::string describe_argument(const gantry_argument& argument);

}  // namespace gantry::core
