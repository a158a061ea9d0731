// Graph fusion: tries the rewrites on every pair of steps where one uses what the other wrote.
//
// Kernels without groups go first, so that a chain of them is one kernel by the time it meets a
// transform or a reduction, and only one proof is needed there.
#pragma once

#include "gantry/plugin/fusion.h"

namespace gantry::fusion {

void fuse(const gantry_fusion_request& request, const gantry_fusion_sink& answer);

}  // namespace gantry::fusion
