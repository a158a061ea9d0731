// Compares one backend's output with another's.
#ifndef GANTRY_CLI_COMPARISON_HPP
#define GANTRY_CLI_COMPARISON_HPP

#include <optional>
#include <string>
#include <vector>

#include "gantry/ndarray.hpp"

namespace gantry::cli {

struct Comparison {
  bool is_identical = false;
  std::string summary;
  std::vector<std::string> first_differences;  // Empty if all are within the tolerance.
};

// The two have one layout. `tolerance` is the largest difference allowed. With none, only what
// rounding explains is.
Comparison compare(const NdArray& actual, const NdArray& expected, std::optional<double> tolerance);

}  // namespace gantry::cli

#endif  // GANTRY_CLI_COMPARISON_HPP
