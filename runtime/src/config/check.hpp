// Holds settings against the plugins that are installed.
#pragma once

#include <string>
#include <vector>

#include "config/config.hpp"
#include "registry/registry.hpp"

namespace gantry::core {

// The same settings in canonical spellings, with at most one section for each backend and one value
// for each option, in order of name. Throws for any bad option of an installed backend, even one
// that a stronger source replaces.
Settings checked(Settings settings, const Registry& registry);

// Every option of a backend, as `settings` leave it.
OptionValues options_of(const Backend& backend, const Settings& settings, const Registry& registry);

// What `settings` name that is not installed. One file may serve many machines, so it is allowed.
std::vector<std::string> absent_names(const Settings& settings, const Registry& registry);

}  // namespace gantry::core
