// What the versions of the operation `fft` share: its description, and its checked operands.
#pragma once

#include <cstdint>

#include "gantry/sdk/operation.hpp"

namespace gantry::support {

// Operands of the shapes [outer, out_length, inner] and [outer, in_length, inner].
struct FourierProblem {
  // Throws GANTRY_ERROR_INVALID_ARGUMENT unless the operands make a transform.
  static FourierProblem of(const sdk::OperationRequest& request);
  static sdk::OperationDescription describe();

  std::uint64_t lines() const { return outer * inner; }
  bool is_empty() const { return lines() == 0 || length == 0; }

  gantry_dtype real_type;
  bool has_real_input;
  bool has_real_output;
  bool is_inverse;
  bool normalizes;
  std::uint64_t outer;
  std::uint64_t inner;
  // Of the signal. A real signal's spectrum has as many bins, or `length / 2 + 1`.
  std::uint64_t length;
  std::uint64_t in_length;
  std::uint64_t out_length;
};

}  // namespace gantry::support
