// The plugins of some folders, and what they registered. Making one touches no driver.
// It never changes afterwards, so any thread may read it and pointers into it stay valid.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gantry/c/inspect.h"
#include "registry/factories.hpp"

namespace gantry::core {

// In a list of plugin folders: the one beside libgantry.
inline constexpr std::string_view kDefaultPluginDir = "default";

struct PluginRecord {
  std::string path;
  gantry_plugin_status status = GANTRY_PLUGIN_FAILED;
  std::string name = {};  // Empty if the file was refused before it could say.
  std::string version = {};
  std::string reason = {};              // Why it is not loaded.
  std::vector<std::string> hides = {};  // The paths of later plugins with the same name.
};

class Registry {
 public:
  // Earlier folders win. A bad file or folder is recorded, never thrown.
  explicit Registry(const std::vector<std::string>& folders);
  Registry(const Registry&) = delete;
  Registry& operator=(const Registry&) = delete;

  const std::vector<PluginRecord>& plugins() const { return plugins_; }
  // Folders that could not be read, and factories that an earlier plugin's took the place of.
  const std::vector<std::string>& notes() const { return notes_; }

  // Highest priority first.
  const std::vector<Backend>& backends() const { return all_.backends; }
  // By name or alias, in any letter case. Null if it is not installed.
  const Backend* find_backend(std::string_view name) const;
  // As find_backend, but throws GANTRY_ERROR_UNAVAILABLE.
  const Backend& backend(std::string_view name) const;
  // "not installed", with the nearest name that is.
  std::string explain_missing_backend(std::string_view name) const;
  // The end of a message about something missing: where plugins were sought, and which failed.
  std::string explain_search() const;

  // These three throw GANTRY_ERROR_UNAVAILABLE, with what is installed and what failed to load.
  const gantry_frontend_factory& frontend(std::string_view language) const;
  // By the file's extension. One that no front end claims is OpenCL C.
  const gantry_frontend_factory& frontend_for_file(std::string_view path) const;
  const gantry_compiler_factory& compiler(std::string_view backend, std::string_view format) const;

  const gantry_compiler_factory* find_compiler(std::string_view backend,
                                               std::string_view format) const;
  const std::vector<gantry_frontend_factory>& frontends() const { return all_.frontends; }
  const std::vector<gantry_compiler_factory>& compilers() const { return all_.compilers; }

  // Those for `format` that always run, in their order.
  std::vector<const gantry_pass_factory*> passes(std::string_view format) const;
  // The pass of checked mode, or null.
  const gantry_pass_factory* find_checks(std::string_view format) const;
  // Null if no plugin fuses programs of that format.
  const gantry_fusion_factory* find_fusion(std::string_view format) const;
  // Every version of every operation, highest priority first.
  const std::vector<Operation>& operations() const { return all_.operations; }

 private:
  void scan(const std::string& folder);
  void add_file(const std::string& path);
  void adopt(Factories factories, const std::string& path);
  const gantry_frontend_factory* find_frontend(std::string_view language) const;

  std::vector<std::string> folders_;
  std::vector<PluginRecord> plugins_;
  std::vector<std::string> notes_;
  Factories all_;
};

}  // namespace gantry::core
