// What the device tier's tests share. Their suites' names start with "Device". They need no kernel
// language, but for a few that are skipped on a backend without one.
#pragma once

#include <gmock/gmock.h>

#include <cstddef>
#include <numeric>
#include <vector>

#include "common/expect_error.hpp"
#include "common/gate.hpp"
#include "harness.hpp"

namespace gantry::conformance {

using test::Gate;

inline std::vector<int> counting(std::size_t count, int first = 1) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

// add(x, n) adds n to an array of int. Null if the device cannot build OpenCL C.
inline Kernel adding_kernel(const Device& device) {
  try {
    return device.build("kernel void add(global int* x, int n) { x[get_global_id(0)] += n; }")
        .kernel("add");
  } catch (const Error& error) {
    if (error.status() != GANTRY_ERROR_UNAVAILABLE) throw;
    return {};
  }
}

}  // namespace gantry::conformance
