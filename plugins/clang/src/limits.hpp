// How large a program may be. Clang and the lowering both recurse over the source, so these keep
// them within their stack.
#pragma once

#include <cstddef>

namespace gantry::frontend {

// The translating thread's stack. Only the pages that it touches take memory.
constexpr std::size_t kStackSize = std::size_t{256} << 20;

constexpr std::size_t kMaxSourceSize = std::size_t{64} << 20;
// All that the preprocessor reads and produces.
constexpr std::size_t kMaxTokens = std::size_t{1} << 24;
// On the way from the top of the file to any one token. Earlier statements, earlier items of an
// initialiser list and all but the deepest of closed brackets are not on that way.
constexpr std::size_t kMaxPathTokens = 16384;
// Branches, loops and calls within each other.
constexpr unsigned kMaxNesting = 500;

// Of each variable, and of all constant data together.
constexpr std::size_t kMaxObjectSize = std::size_t{64} << 20;
constexpr std::size_t kMaxValueParameterSize = 4096;

}  // namespace gantry::frontend
