// Checks and times one row on every backend.
#pragma once

#include <string>
#include <vector>

#include "gantry/gantry.hpp"
#include "measure.hpp"
#include "row.hpp"

namespace gantry::bench::operations {

// One backend's device, opened twice.
struct Contender {
  std::string backend;
  Device served;
  Device portable;  // With every operation pinned to the library.
};

struct Outcome {
  std::string version;  // The one that served.
  Measurement served;
  Measurement portable;
  std::string peer_name;
  Measurement peer;
};

// For each contender. Each figure is for one run among many back to back, and takes about
// `seconds`.
std::vector<Outcome> run_row(const Row& row, const std::vector<Contender>& contenders,
                             double seconds);

}  // namespace gantry::bench::operations
