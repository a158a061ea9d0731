#include "variables.hpp"

#include <algorithm>
#include <array>
#include <string_view>

namespace gantry::yaml {
namespace {

using namespace std::string_view_literals;

// Both start with the opening brace and the closing one.
constexpr std::string_view kPunctuation = "{}[],?";
constexpr std::string_view kMasks = "\x11\x12\x13\x14\x15\x16";

// Translates the punctuation of each variable that is closed before any of `stops`.
void translate_variables(std::string& text, std::string_view from, std::string_view to,
                         std::string_view stops) {
  const std::string opening{'$', from[0]};
  const std::string ends = from[1] + std::string(stops);
  for (std::size_t at = 0, end = 0; (at = text.find(opening, end)) != std::string::npos;) {
    end = text.find_first_of(ends, at);
    if (end == std::string::npos || text[end] != from[1]) continue;
    for (; at <= end; ++at) {
      const std::size_t index = from.find(text[at]);
      if (index != std::string_view::npos) text[at] = to[index];
    }
  }
}

bool has_masks(std::string_view text) {
  if (text.find_first_of(kMasks) != std::string_view::npos) return true;
  return std::ranges::any_of(std::array{"\\x1"sv, "\\u001"sv, "\\U0000001"sv}, [&](auto escape) {
    return text.find(escape) != std::string_view::npos;
  });
}

}  // namespace

// A variable must not reach out of its scalar, where the masks would stay.
bool mask_variables(std::string& text) {
  if (has_masks(text)) return false;
  translate_variables(text, kPunctuation, kMasks, "\0\t\r\n \"'"sv);
  return true;
}

void unmask_variables(std::string& scalar) {
  translate_variables(scalar, kMasks, kPunctuation, {});
}

}  // namespace gantry::yaml
