// Which buffer, variable or constant each pointer points into.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "gantry/ir/module.hpp"

namespace gantry::ir {

struct Root {
  enum class Kind : std::uint8_t { Parameter, Variable, Constant };

  Kind kind = Kind::Parameter;
  std::uint32_t index = 0;

  auto operator<=>(const Root&) const = default;
};

// Follows pointers through offsets, selects, branches and loops, in a kernel with no calls left.
class Roots {
 public:
  explicit Roots(const Function& kernel);

  // None if the pointer may be null, has more than one possible root, or came from memory or from
  // an integer.
  std::optional<Root> of(Value pointer) const { return roots_[index_of(pointer)]; }

  // Whether some pointer with no known root may point into `root`.
  bool escapes(Root root) const;

 private:
  std::vector<std::optional<Root>> roots_;
  std::vector<Root> escaped_;
};

}  // namespace gantry::ir
