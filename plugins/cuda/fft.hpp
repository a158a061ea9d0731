// The version of `fft` that cuFFT serves.
#pragma once

#include "gantry/sdk/operation.hpp"

namespace gantry::cuda {

struct Fft {
  static sdk::OperationDescription describe();
  static void probe(const gantry_device_info& device);
  static void answer(const sdk::OperationRequest& request, sdk::Answer answer);
};

}  // namespace gantry::cuda
