// Tells one build of a library from every other.
#pragma once

#include <string>

namespace gantry::core {

// The linker's build id of the loaded file that holds `address`. Empty if it has none.
std::string build_id_at(const void* address);

template <typename Function>
std::string build_id_of(Function* function) {
  return build_id_at(reinterpret_cast<const void*>(function));
}

}  // namespace gantry::core
