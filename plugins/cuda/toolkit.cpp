#include "toolkit.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "driver.hpp"
#include "gantry/error.hpp"

namespace gantry::cuda {

std::vector<std::string> toolkit_folders(int major) {
  std::vector<std::string> folders{
      support::folder_of_code(reinterpret_cast<const void*>(&toolkit_folders)), ""};
  for (const char* variable : {"CUDA_PATH", "CUDA_HOME"}) {
    const char* toolkit = secure_getenv(variable);
    if (toolkit != nullptr && toolkit[0] == '/')
      folders.push_back(toolkit + std::string("/lib64/"));
  }
  folders.push_back(fmt::format("/usr/local/cuda-{}/lib64/", major));
  folders.emplace_back("/usr/local/cuda/lib64/");
  folders.emplace_back("/opt/cuda/lib64/");
  return folders;
}

support::SharedLibrary open_toolkit_library(std::string_view what,
                                            std::initializer_list<ToolkitFile> files) {
  const int newest = Driver().version() / 1000;
  std::vector<std::string_view> sought;
  for (const auto& [major, name] : files) {
    if (major > newest) continue;
    sought.emplace_back(name);
    for (const std::string& folder : toolkit_folders(major)) {
      try {
        return {folder + name, what};
      } catch (const Error&) {
        continue;
      }
    }
  }
  throw Error(
      GANTRY_ERROR_UNAVAILABLE,
      fmt::format("{} is not installed: there is no {} beside the plugin or in a CUDA toolkit",
                  what, fmt::join(sought, " or ")));
}

}  // namespace gantry::cuda
