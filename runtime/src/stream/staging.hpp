// Large transfers of ordinary host memory. A GPU copies quickly only from and to pinned memory, and
// one thread cannot fill that as fast as the GPU empties it. So several threads each take pieces
// through two pinned slots, copying one while the device copies the other.
#pragma once

#include "device/driver.hpp"
#include "memory/pool.hpp"
#include "stream/queue.hpp"

namespace gantry::core {

bool is_worth_staging(const Driver& driver, const Pool& pool,
                      const gantry_transfer_command& command);

// Does an upload or a download on `queue`, which nobody else is using, and waits for it. Returns
// false, having done nothing, if there is no pinned memory to be had.
bool try_staged_transfer(Queue& queue, Pool& pool, gantry_command_kind direction,
                         const gantry_transfer_command& command);

}  // namespace gantry::core
