// Finds the libraries of the CUDA toolkit at run time.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "gantry/support/shared_library.hpp"

namespace gantry::cuda {

// Where the libraries of CUDA `major` may be, best first. Each ends with a slash, but for the empty
// one, which leaves the search to the system's loader.
std::vector<std::string> toolkit_folders(int major);

// What a library is called in one release of CUDA.
struct ToolkitFile {
  int cuda_major;
  const char* name;  // Such as "libcublas.so.13".
};

// Opens the first of `files` that is installed and that the driver is new enough for. Throws
// GANTRY_ERROR_UNAVAILABLE to say that `what` is missing.
support::SharedLibrary open_toolkit_library(std::string_view what,
                                            std::initializer_list<ToolkitFile> files);

}  // namespace gantry::cuda
