// Looks inside a shared library without running or mapping it.
#pragma once

#include <string>
#include <string_view>

namespace gantry::core {

// Throws, with the reason, unless the file is a whole shared library that exports `symbol`.
//
// The loader dies of SIGBUS on a truncated file. Boost's library_info trusts the file too, and it
// reads the full symbol table, which is megabytes in a plugin that holds a compiler.
void check_library(const std::string& path, std::string_view symbol);

}  // namespace gantry::core
