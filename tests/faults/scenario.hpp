// Two ways to disturb a backend. Like the stages, each throws what it finds wrong.
#pragma once

#include <string>
#include <vector>

#include "stages.hpp"

namespace gantry::test {

// Fails each call of each stage in turn, on a fresh device. There must then be an error or the
// right values, the device must work again, and nothing may be left once it has closed.
void fail_each_call(const Rig& rig, const std::vector<Stage>& stages = {
                                        kOpen, kCopy, kLaunch, kPrint, kReplay, kOperation});

// Loses the device with work queued. Every path must then fail with `advice`, while the cpu backend
// goes on.
void lose_device(const Rig& rig, const std::string& advice);

}  // namespace gantry::test
