// The things of which a program may have many.
#pragma once

#include <string>
#include <vector>

#include "gantry/device.hpp"
#include "measure.hpp"

namespace gantry::bench {

struct Subject {
  const char* name;
  int usual_count;
  // Writes what is needed into `folder`, and returns the work to measure. That checks its result.
  Task (*prepare)(const Device& device, const std::string& folder, int count);
};

std::vector<Subject> growth_subjects();

}  // namespace gantry::bench
