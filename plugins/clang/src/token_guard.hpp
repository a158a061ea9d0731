// Stops Clang before a source that is too long or too deep exhausts the stack or the memory.
#pragma once

#include <clang/Lex/Preprocessor.h>

namespace gantry::frontend {

// Reports a fatal error at the first token past the limits, and ends the input there. Call it on
// the thread that parses, near the base of its stack.
void guard_tokens(clang::Preprocessor& preprocessor);

}  // namespace gantry::frontend
