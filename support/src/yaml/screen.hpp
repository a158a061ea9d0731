// A quick pass over YAML text for the faults that yaml-cpp's events would show late or never.
//
// yaml-cpp queues every token of a bracketed collection before its first event, at some 130 bytes
// a token, and it lets an open quote swallow the rest of the file.
#pragma once

#include <string>
#include <string_view>

namespace gantry::yaml {

// Fails on what is text in none of UTF-8, UTF-16 and UTF-32, such as an array or a program.
void check_is_text(std::string_view bytes, const std::string& file);

// Fails on an open quote, on tabs and no-break spaces that pass for spaces, on brackets past
// kMaxDepth and on bracketed items past kMaxNodes.
void screen(std::string text, const std::string& file);

}  // namespace gantry::yaml
