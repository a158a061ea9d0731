// The IR as text, for people and tests. docs/ir.md describes the syntax.
#pragma once

#include <string>
#include <string_view>

#include "gantry/ir/module.hpp"

namespace gantry::ir {

enum class Locations : std::uint8_t { Hide, Show };

// Numbers values in the order of their definitions and writes constants where they are used, so
// modules that differ only in those respects have the same text.
std::string to_text(const Module& module, Locations locations = Locations::Hide);

// Throws an Error with the line of a syntax error. The result is not verified. What states no
// location gets its place in `text`.
Module parse_text(std::string_view text);

std::string_view name_of(Type type);

// "blur.cl:12:5", for messages.
std::string describe(const Module& module, Location location);

}  // namespace gantry::ir
