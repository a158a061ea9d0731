// How many work-items to run in one vector, and along which axis they lie.
#pragma once

#include "codegen/subject.hpp"
#include "target.hpp"

namespace gantry::cpu {

// As many floats as a register holds.
inline unsigned register_width(const Target& target) {
  return target.vector_bytes() / sizeof(float);
}

unsigned choose_lane_axis(const Subject& subject);

// For lanes along x. A power of two, up to kMaxWidth.
unsigned choose_width(const Subject& subject, const Target& target);

}  // namespace gantry::cpu
