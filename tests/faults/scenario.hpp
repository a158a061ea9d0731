// One scenario that uses all of a backend, and two ways to disturb it. They run in a child process,
// so each throws what it finds wrong.
#pragma once

#include <string>

#include "common/saboteur.hpp"
#include "gantry/config.hpp"

namespace gantry::test {

struct Rig {
  std::string backend;
  Saboteur& saboteur;
  Config config{};
  bool runs_kernels = true;  // If not, their results go unchecked.
};

// Fails each call in turn, on a fresh device. There must then be an error or the right values, the
// device must work again, and nothing may be left once it has closed.
void fail_each_call(const Rig& rig);

// Loses the device with work queued. Every path must then fail with `advice`, while the cpu backend
// goes on.
void lose_device(const Rig& rig, const std::string& advice);

}  // namespace gantry::test
