// The command line of gantry-bench-kernels, with its defaults filled in.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "tables.hpp"

namespace gantry::bench {

struct Options {
  Plan plan;  // It has no runners yet.
  std::set<std::string> tables;
  unsigned threads = 0;
  bool without_peers = false;
  int twin_capability = 0;  // If not 0, only compile the CUDA twins, for this.
  std::string json_file;
};

// Returns the exit status instead, if it has printed help or an error.
std::optional<int> parse_options(int argc, char** argv, Options& options);

}  // namespace gantry::bench
