// Checks a launch and queues it. Once the kernel's variant is loaded, one that is accepted takes
// one lock, and no memory from the heap.
#pragma once

#include <span>

#include "gantry/c/launch.h"
#include "kernel/module.hpp"
#include "stream/stream.hpp"

namespace gantry::core {

void launch(Stream& stream, KernelCode& kernel, const gantry_range& range, bool round_up,
            std::span<const gantry_argument> arguments);

}  // namespace gantry::core
