// The two ways to run a random program: on an OpenCL driver, as it is, and through Gantry.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "program.hpp"

namespace gantry::random {

struct Runner {
  std::string name;
  std::function<Words(const RandomProgram&)> run;  // Gives the output, or throws.
};

// The first device of each platform, with and without optimisation.
std::vector<Runner> driver_runners();
// The backends under test that have a device with doubles.
std::vector<Runner> backend_runners();

}  // namespace gantry::random
