// Compares every backend with an OpenCL driver over a range of seeds. The work is done by a process
// for each core, so a compiler that crashes or hangs is a finding, and the search goes on.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "runner.hpp"

namespace gantry::random {

struct SearchOptions {
  Seeds seeds;
  double seconds;      // No batch is started after this time.
  std::string driver;  // The end of the reference's name; by default the first driver is.
  unsigned workers;
  std::filesystem::path folder;  // Gets the source of each finding.
};

// Counts of kernels, for one driver or backend.
struct Tally {
  std::string name;
  Role role = Role::Driver;
  unsigned agreed = 0;       // A driver agrees with itself.
  unsigned disputed = 0;     // Unlike the reference, but like another driver.
  unsigned miscompiled = 0;  // Wrong, but the same code was right on a witness.
  unsigned differed = 0;
  unsigned failed = 0;  // In a batch that was refused, crashed or hung.
  double cpu_seconds = 0;
};

// Call it before this process has threads or has loaded a driver.
std::vector<Tally> search(const SearchOptions& options);

}  // namespace gantry::random
