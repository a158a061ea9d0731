// Lets a bare ${NAME} stand inside {...} and [...], where YAML would take its braces for a map's.
//
// Its punctuation goes through the parser as control characters, which YAML text may not hold.
// Each takes one byte, so columns stay right.
#pragma once

#include <string>

namespace gantry::yaml {

void mask_variables(std::string& text);
void unmask_variables(std::string& scalar);

}  // namespace gantry::yaml
