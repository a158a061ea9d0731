// Turns a misspelt name into a hint.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gantry::support {

// The first of the candidates fewest edits away, whatever the letter case. None if there are none.
std::optional<std::string> nearest_name(std::string_view name,
                                        const std::vector<std::string>& candidates);

// The end of a message about an unknown name: "; did you mean 'x'?" if one is close, else
// "; the nearest is 'x' (valid: x, y)". Empty if there are no candidates.
std::string suggestion(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace gantry::support
