// The version of `matmul` that OpenBLAS serves.
#pragma once

#include "gantry/sdk/operation.hpp"

namespace gantry::cpu {

struct Matmul {
  static sdk::OperationDescription describe();
  static void probe(const gantry_device_info& device);
  static void answer(const sdk::OperationRequest& request, sdk::Answer answer);
};

}  // namespace gantry::cpu
