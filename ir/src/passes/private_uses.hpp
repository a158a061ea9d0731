// How the address of each private variable is used. Unlike Roots, it follows only Offsets, and so
// works on helpers and on code with calls.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "gantry/ir/module.hpp"

namespace gantry::ir {

class PrivateUses {
 public:
  explicit PrivateUses(const Function& function);

  std::optional<std::uint32_t> variable_of(Value pointer) const {
    return variables_[index_of(pointer)];
  }

  // Whether the address reaches anything but Offsets and plain loads and stores.
  bool escapes(std::uint32_t variable) const { return escapes_[variable]; }
  bool may_be_read(std::uint32_t variable) const {
    return escapes(variable) || is_loaded_[variable];
  }

 private:
  void let_escape(std::span<const Value> values);

  std::vector<std::optional<std::uint32_t>> variables_;
  std::vector<bool> escapes_;
  std::vector<bool> is_loaded_;
};

}  // namespace gantry::ir
