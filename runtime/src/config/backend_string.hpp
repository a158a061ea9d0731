// The one-line form of a config: "cpu:num_threads=2,enable_simd=false", "cuda,cpu" or
// "cuda:device=1;cpu". In a value, a backslash makes the next character literal.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "config/config.hpp"

namespace gantry::core {

// Adds the string's backends to the end of `settings.backend`, and their options to its sections.
void append_backend_string(Settings& settings, std::string_view text, const std::string& place);

// Refuses a list that repeats a name, and turns a lone `auto` into the empty list.
void finish_backend_list(Settings& settings, std::string_view place);

// A blank string sets nothing. `origin` is for messages.
Settings parse_backend_string(std::string_view text, std::string_view origin = "backend string");

// The name in a string that names exactly one backend.
std::string only_backend(std::string_view text);

// Nothing if `settings` holds more than such a string can. Each backend has at most one section.
std::optional<std::string> print_backend_string(const Settings& settings);

}  // namespace gantry::core
