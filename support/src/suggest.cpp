#include "gantry/support/suggest.hpp"

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>

#include <fmt/format.h>

#include "gantry/support/text.hpp"

namespace gantry::support {
namespace {

constexpr std::size_t kComparedLength = 64;  // Keeps the time linear in the input.
constexpr std::size_t kListedNames = 16;

// Insertions, deletions, substitutions and swaps of neighbours.
std::size_t edit_distance(std::string_view first, std::string_view second) {
  const std::string a = to_lower(first.substr(0, kComparedLength));
  const std::string b = to_lower(second.substr(0, kComparedLength));
  std::vector<std::size_t> older(b.size() + 1), above(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t substitution = a[i - 1] == b[j - 1] ? 0 : 1;
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + substitution});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string> nearest_name(std::string_view name,
                                        const std::vector<std::string>& candidates) {
  if (candidates.empty()) return std::nullopt;
  return std::ranges::min(candidates, {},
                          [&](const std::string& other) { return edit_distance(name, other); });
}

std::string suggestion(std::string_view name, const std::vector<std::string>& candidates) {
  const auto nearest = nearest_name(name, candidates);
  if (!nearest) return {};
  if (edit_distance(name, *nearest) <= std::max(name.size(), nearest->size()) / 2) {
    return fmt::format("; did you mean '{}'?", *nearest);
  }
  const auto listed = std::span(candidates).first(std::min(candidates.size(), kListedNames));
  return fmt::format("; the nearest is '{}' (valid: {}{})", *nearest, fmt::join(listed, ", "),
                     listed.size() < candidates.size() ? ", ..." : "");
}

}  // namespace gantry::support
