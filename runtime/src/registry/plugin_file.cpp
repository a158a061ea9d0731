#include "registry/plugin_file.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/dll/shared_library.hpp>
#include <filesystem>

#include "gantry/error.hpp"
#include "registry/elf.hpp"
#include "registry/sized.hpp"

namespace gantry::core {
namespace {

constexpr const char* kEntryPoint = "gantry_plugin_entry";

std::filesystem::path locate_library() noexcept {
  std::error_code ignored;
  return std::filesystem::canonical(boost::dll::this_line_location(ignored), ignored);
}

// Taken as the library loads: the loader's path may be relative to that moment's working directory.
const std::filesystem::path kLibraryPath = locate_library();

const gantry_plugin* call_entry_point(const std::string& path) {
  namespace mode = boost::dll::load_mode;
  // Binding now turns a missing symbol into a reason here, instead of a crash at first use.
  const auto flags = mode::rtld_now | mode::rtld_local | static_cast<mode::type>(RTLD_NODELETE);
  std::error_code error;
  const boost::dll::shared_library library(path, flags, error);
  if (error) {
    const char* reason = dlerror();
    throw Error(GANTRY_ERROR_UNAVAILABLE,
                "cannot be loaded: " + (reason ? std::string(reason) : error.message()));
  }
  return library.get<const gantry_plugin*()>(kEntryPoint)();
}

}  // namespace

std::string default_plugin_folder() {
  if (kLibraryPath.empty()) throw Error(GANTRY_ERROR_IO, "cannot tell where libgantry is");
  return kLibraryPath.parent_path() / "gantry";
}

std::vector<std::string> plugin_files(const std::string& folder) {
  std::error_code error;
  std::vector<std::string> paths;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (entry->path().extension() == ".so") paths.push_back(entry->path());
  }
  if (error) {
    throw Error(GANTRY_ERROR_IO,
                fmt::format("cannot read the plugin folder {}: {}", folder, error.message()));
  }
  std::ranges::sort(paths);
  return paths;
}

gantry_plugin load_plugin(const std::string& path) {
  check_library(path, kEntryPoint);
  const gantry_plugin* written = call_entry_point(path);
  if (!written) throw Error(GANTRY_ERROR_UNAVAILABLE, "its entry point returned null");
  if (written->abi_major != GANTRY_ABI_MAJOR) {
    throw Error(
        GANTRY_ERROR_UNAVAILABLE,
        fmt::format("built for plugin ABI major version {}, but this runtime has version {}",
                    written->abi_major, GANTRY_ABI_MAJOR));
  }
  const gantry_plugin plugin = read_sized(written);
  if (!plugin.name || !plugin.register_factories) {
    throw Error(GANTRY_ERROR_UNAVAILABLE, "its descriptor lacks 'name' or 'register_factories'");
  }
  return plugin;
}

}  // namespace gantry::core
