// Emits a kernel for a whole work-group, with barriers as the ends of loops over its work-items.
//
// A region is a stretch of instructions with no barrier, and runs for every vector of the group
// before the next one starts. Branches and loops that hold barriers are uniform, so they run once,
// between regions, as does arithmetic that the whole group agrees on. Of the values that one region
// needs from another, those that come cheaply from ids are computed again and the rest are stored.
#pragma once

#include "codegen/frame.hpp"

namespace gantry::cpu {

void emit_regions(Simd& simd, const Subject& subject, Frame& frame);

}  // namespace gantry::cpu
