// The three ways in which two launches become one. Each changes the schedule only if it can prove
// that no result changes, and otherwise says why not. Both steps have code.
#pragma once

#include "fusion/schedule.hpp"
#include "fusion/splice.hpp"

namespace gantry::fusion {

// Each work-item does its part of the first step and then its part of the second. That is right if,
// in what either writes, a work-item meets only its own writes.
Refusal join(Schedule& schedule, Slot first, Slot second);

// Each load of what a pure producer wrote works the value out again, so the producer and its
// outputs go. It may read anything, and be read at any address by any number of steps.
Refusal inline_producer(Schedule& schedule, Slot producer);

// Each store of the producer's runs the work-item of the consumer that would have loaded the value.
// The producer may use groups and loops as it likes, so long as it writes each element once.
Refusal inline_consumer(Schedule& schedule, Slot producer, Slot consumer);

// Keeps in private memory what each work-item of a fused step passes to itself through `shared`,
// and drops the stores to there that nothing can then read.
void forward_stores(Schedule& schedule, Slot slot, std::span<const Region> shared);

// The regions of `first` that one of the two writes and the other uses.
std::vector<Region> shared_regions(const Step& first, const Step& second);

// Whether the step reaches the region as an image or as constant memory, which a driver may cache.
bool reads_through_cache(const Step& step, const Region& region);

}  // namespace gantry::fusion
