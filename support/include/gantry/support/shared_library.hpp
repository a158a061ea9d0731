// A vendor's library, opened at run time so that a machine without it still starts.
#pragma once

#include <string>
#include <string_view>

namespace gantry::support {

// The library stays mapped until the process exits: drivers leave threads and exit handlers behind.
class SharedLibrary {
 public:
  // `name` is a path, or a file name for the system's loader to find. Throws
  // GANTRY_ERROR_UNAVAILABLE to say that `what` is missing, with the loader's reason.
  SharedLibrary(std::string name, std::string_view what);

  // Throws GANTRY_ERROR_UNAVAILABLE if there is no such function.
  template <typename Function>
  void resolve(Function*& function, const char* symbol) const {
    function = reinterpret_cast<Function*>(address_of(symbol));
  }

 private:
  void* address_of(const char* symbol) const;

  std::string name_;
  void* handle_;
};

// The folder of the program or library that holds `address`, with a slash at its end.
std::string folder_of_code(const void* address);

}  // namespace gantry::support
