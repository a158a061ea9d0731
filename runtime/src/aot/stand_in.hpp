// A device that stands in for one which need not be present.
#pragma once

#include <memory>

#include "aot/target.hpp"
#include "device/device.hpp"

namespace gantry::core {

// It has the target's features and limits, takes any code, has no memory, and runs nothing.
Ref<Device> open_stand_in(const std::shared_ptr<const Setup>& setup,
                          const gantry_compiler_factory& compiler, const CodeTarget& target);

}  // namespace gantry::core
