// A device's properties as text for people.
#pragma once

#include <string>

#include "device/driver.hpp"

namespace gantry::core {

// One line with no end or, if `verbose`, a whole line for each property.
std::string describe_device(const Driver& driver, bool verbose);

}  // namespace gantry::core
