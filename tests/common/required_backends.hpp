// The backends that must fail, rather than skip, when they have no device.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

namespace gantry::test {

// Spaces separate the words, as does each of `separators`.
inline std::vector<std::string> words_in_variable(const char* name, const std::string& separators) {
  const char* value = std::getenv(name);
  std::string text = value == nullptr ? "" : value;
  for (const char separator : separators) std::ranges::replace(text, separator, ' ');
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

inline std::vector<std::string> required_backends() {
  return words_in_variable("GANTRY_REQUIRE_BACKENDS", ";,");
}

// `backend` may have options.
inline bool is_required(const std::string& backend) {
  return std::ranges::count(required_backends(), backend.substr(0, backend.find(':'))) > 0;
}

}  // namespace gantry::test
