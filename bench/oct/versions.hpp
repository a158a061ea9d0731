// The ways to run the chain. Each has its own input and output on its device.
#pragma once

#include "chain.hpp"
#include "gantry/gantry.hpp"
#include "measure.hpp"

namespace gantry::bench::oct {

struct Version {
  Task queue;  // Starts one frame.
  Stream stream;
  Buffer image;
};

// examples/oct/oct.yaml, as it is.
Version example_job(const Chain& chain, const Device& device, bool fuse);
// The short chain by hand, on a device of the backend "cpu" or "cuda".
Version by_hand(const Chain& chain, const Device& device);

}  // namespace gantry::bench::oct
