// All that a runtime knows before it opens a device: its effective settings, checked against the
// plugins that they name. Immutable, so any thread may use it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cache/disk_cache.hpp"
#include "choice/choice.hpp"
#include "config/config.hpp"
#include "journal/journal.hpp"
#include "registry/registry.hpp"

namespace gantry::core {

class Setup {
 public:
  // Reads the environment, loads plugins and checks every option. Touches no driver.
  explicit Setup(const Config& config);

  const Settings& settings() const { return settings_; }
  const Registry& registry() const { return registry_; }
  const DiskCache& cache() const { return cache_; }
  const Journal& journal() const { return journal_; }
  const Log& log() const { return journal_.log(); }
  // What is allowed but perhaps not meant, such as a section for a backend that is not installed.
  const std::vector<std::string>& notes() const { return notes_; }

  // `backend_string`, unless it is blank, overrides the settings key by key.
  Choice choose(std::string_view backend_string, const OpenDevice& open) const;
  Settings settings_with(std::string_view backend_string) const;

  // The versions of an operation that may serve `backend`, in the order to ask them; `ops` narrows
  // them to those that it names. Throws GANTRY_ERROR_NOT_FOUND if there are none.
  std::vector<const Operation*> operation_versions(std::string_view name,
                                                   std::string_view backend) const;

 private:
  void log_findings() const;

  Settings settings_;
  Journal journal_;
  Registry registry_;
  DiskCache cache_;
  std::vector<std::string> notes_;
};

}  // namespace gantry::core
