#include "gantry/support/shared_library.hpp"

#include <dlfcn.h>

#include <utility>

#include "gantry/error.hpp"

namespace gantry::support {

SharedLibrary::SharedLibrary(std::string name, std::string_view what)
    : name_(std::move(name)), handle_(dlopen(name_.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) {
    throw Error(GANTRY_ERROR_UNAVAILABLE,
                std::string(what) + " is not installed (" + dlerror() + ")");
  }
}

void* SharedLibrary::address_of(const char* symbol) const {
  void* const address = dlsym(handle_, symbol);
  if (address == nullptr) throw Error(GANTRY_ERROR_UNAVAILABLE, name_ + " has no " + symbol);
  return address;
}

std::string folder_of_code(const void* address) {
  Dl_info info{};
  if (dladdr(address, &info) == 0) throw Error(GANTRY_ERROR_INTERNAL, "no library holds this code");
  const std::string path = info.dli_fname;
  return path.substr(0, path.rfind('/') + 1);
}

}  // namespace gantry::support
