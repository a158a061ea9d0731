// Checks a launch and queues it. Once the kernel's variant is loaded, one that is accepted takes
// one lock, and no memory from the heap.
#pragma once

#include <span>

#include "gantry/c/launch.h"
#include "kernel/module.hpp"
#include "launch/binding.hpp"
#include "stream/stream.hpp"

namespace gantry::core {

// A flag of the runtime's own; see Binding::Types.
inline constexpr std::uint32_t kLaunchUntyped = 1U << 31;

// `flags` is a set of that and of gantry_launch_flag.
void launch(Stream& stream, KernelCode& kernel, const gantry_range& range, std::uint32_t flags,
            std::span<const gantry_argument> arguments);

// The parts of a launch, for those who queue it later.
void check_built_on(const Driver& driver, const KernelCode& kernel);
// Checks the range and the bounds, and generates no code. In the result, the local size is left out
// only if it was not given and the kernel cannot tell.
gantry_range check_launch(const KernelCode& kernel, const Binding& binding,
                          const gantry_range& range, bool round_up);
// Checks the same, and chooses the local size and the variant. The result points into `binding`. If
// the range is empty, it has no dimensions.
gantry_launch_command settle_launch(KernelCode& kernel, const Binding& binding,
                                    const gantry_range& range, bool round_up);

}  // namespace gantry::core
