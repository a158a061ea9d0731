#include "gantry/ir/builtins.hpp"

#include <string_view>

#include "gantry/ir/serialize.hpp"

namespace gantry::embedded {
std::string_view builtin_bodies();
}  // namespace gantry::embedded

namespace gantry::ir {

const Module& portable_builtins() {
  // Never destroyed, so that a compile on another thread may outlast the start of exit.
  static const Module& module = *new Module(deserialize(embedded::builtin_bodies()));
  return module;
}

}  // namespace gantry::ir
