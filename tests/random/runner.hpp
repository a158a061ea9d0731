// The two ways to run a random program: on an OpenCL driver, as it is, and through Gantry.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "program.hpp"

namespace gantry::random {

// A witness takes the code that a backend printed to another compiler, or to one that does not
// optimise.
enum class Role : std::uint8_t { Driver, Backend, Witness };

struct Runner {
  std::string name;
  Role role;
  std::function<Words(const RandomProgram&)> run;  // Gives the output, or throws.
};

// The first device of each platform, and then each again without optimisation.
std::vector<Runner> driver_runners();
// The backends under test that have a device with doubles. Each is followed by its witnesses.
std::vector<Runner> backend_runners();

}  // namespace gantry::random
