// For moving code between modules, whose tables of files and constants it indexes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace gantry {

template <typename Entry>
std::uint32_t find_or_add(std::vector<Entry>& entries, const Entry& entry) {
  const auto index = std::ranges::find(entries, entry) - entries.begin();
  if (index == std::ssize(entries)) entries.push_back(entry);
  return static_cast<std::uint32_t>(index);
}

}  // namespace gantry
