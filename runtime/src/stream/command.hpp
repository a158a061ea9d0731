// Makes commands, and copies them for submitting later.
#pragma once

#include <memory>

#include "gantry/plugin/command.h"

namespace gantry::core {

// The copy owns all that it points to, but for the host memory of a transfer.
std::shared_ptr<const gantry_command> store_command(const gantry_command& command);

inline gantry_command command_of(const gantry_launch_command& launch) {
  return {.kind = GANTRY_COMMAND_LAUNCH, .launch = &launch};
}
inline gantry_command command_of(const gantry_copy_command& copy) {
  return {.kind = GANTRY_COMMAND_COPY, .copy = &copy};
}
inline gantry_command command_of(const gantry_fill_command& fill) {
  return {.kind = GANTRY_COMMAND_FILL, .fill = &fill};
}
inline gantry_command command_of(gantry_command_kind direction,
                                 const gantry_transfer_command& transfer) {
  return {.kind = direction, .transfer = &transfer};
}

}  // namespace gantry::core
