// Keeps schedulers working across fork, which copies only the calling thread.
#pragma once

namespace gantry::cpu {

class Scheduler;

// From now until it is released, the scheduler is paused before each fork and resumed after it.
void guard_across_fork(Scheduler& scheduler);
void release_from_fork_guard(Scheduler& scheduler);

}  // namespace gantry::cpu
