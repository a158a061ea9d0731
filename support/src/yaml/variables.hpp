// Lets a bare ${NAME} stand inside {...} and [...], where YAML would take its braces for a map's.
//
// Its punctuation goes through the parser as control characters, which are hardly ever used.
// Each takes one byte, so columns stay right.
#pragma once

#include <string>

namespace gantry::yaml {

// Returns false, and leaves the text, if it has those characters itself, even as escapes.
bool mask_variables(std::string& text);
void unmask_variables(std::string& scalar);

}  // namespace gantry::yaml
