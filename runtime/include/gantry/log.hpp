// A runtime's log; see gantry/c/log.h and Config::set_log.
#pragma once

#include <array>
#include <string_view>

#include "gantry/c/log.h"
#include "gantry/names.hpp"

namespace gantry {

inline constexpr auto kLogLevelNames = std::to_array<Named<gantry_log_level>>({
    {GANTRY_LOG_DEBUG, "debug"},
    {GANTRY_LOG_INFO, "info"},
    {GANTRY_LOG_WARNING, "warning"},
    {GANTRY_LOG_ERROR, "error"},
});
constexpr std::string_view name_of(gantry_log_level level) {
  return name_in(kLogLevelNames, level);
}

}  // namespace gantry
