// What the ways of multiplying matrices share, and those ways.
#pragma once

#include <algorithm>
#include <functional>

#include "gantry/support/matrix_product.hpp"
#include "program.hpp"

namespace gantry::library::matmul {

// The most vectors that multiply_thin takes at once.
inline constexpr std::uint64_t kMostVectors = 4;

struct Factors : support::MatrixProduct {
  Factors(const sdk::OperationRequest& asked, sdk::Answer steps);

  const gantry_device_info& device() const { return request.device; }
  // Some APIs cannot count them, and say 1.
  std::uint64_t compute_units() const {
    return std::max(device().compute_units, is_processor(device()) ? 1U : 16U);
  }

  // `source` after factors.cl, with that file's defines, Index, A_IS_ALONG_K and B_IS_ALONG_K.
  // It may reach `pieces` results.
  Program program(std::string_view source, std::uint64_t pieces = 1) const;
  // Has `launch` write `pieces` partial results, one after another, and adds them up into `out`.
  void split_along_k(Program& program, std::uint64_t pieces,
                     const std::function<void(Memory to)>& launch) const;

  const sdk::OperationRequest& request;
  sdk::Answer answer;
  gantry_dtype sum_dtype;
  Memory out{0};
  Memory a{1};
  Memory b{2};
};

// Each is named after its kernel.
void multiply_panels(const Factors& factors);
void multiply_squares(const Factors& factors);
void multiply_thin(const Factors& factors);
// out = the sum of `pieces` results in `partials`.
void add_partials(const Factors& factors, Memory partials, std::uint64_t pieces);

}  // namespace gantry::library::matmul
