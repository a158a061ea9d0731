// Checks a launch and queues it. Once the kernel's variant is loaded, one that is accepted takes
// one lock, and no memory from the heap.
#pragma once

#include <span>

#include "gantry/c/launch.h"
#include "kernel/module.hpp"
#include "stream/stream.hpp"

namespace gantry::core {

// `flags` is a set of gantry_launch_flag.
void launch(Stream& stream, KernelCode& kernel, const gantry_range& range, std::uint32_t flags,
            std::span<const gantry_argument> arguments);

}  // namespace gantry::core
