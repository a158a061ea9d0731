// Where a test finds what was built or installed with it.
#pragma once

#include <filesystem>

namespace gantry::test {

// The folder that holds bin/, lib/ and share/.
inline std::filesystem::path install_tree() {
  return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
}

}  // namespace gantry::test
