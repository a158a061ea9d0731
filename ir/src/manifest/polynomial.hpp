// Integer values as sums of global ids and arguments.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "gantry/ir/module.hpp"

namespace gantry::ir {

// The two factors of a gantry_affine_term; -1 leaves one out.
struct Factors {
  std::int32_t axis = -1;
  std::int32_t parameter = -1;

  auto operator<=>(const Factors&) const = default;
};

// A value, or a pointer's offset from its parameter, for launches whose ids and arguments lie in
// [0, 2^31). The value equals the sum modulo 2 to the power of its width.
struct Polynomial {
  std::map<Factors, std::int64_t> coefficients;  // None is zero.
  // Read as signed, the value is the sum itself.
  bool is_exact = false;
  // All of the above holds only where the sum is below 2^31: a part was widened after arithmetic
  // that could wrap. No coefficient is then negative, so no part that counts exceeds the whole.
  bool must_fit = false;

  // The factors, if the sum is one term with coefficient 1.
  std::optional<Factors> as_plain_term() const;
};

// The polynomial of each 32-bit or 64-bit integer and each pointer that has one.
std::vector<std::optional<Polynomial>> find_polynomials(const Function& kernel);

}  // namespace gantry::ir
