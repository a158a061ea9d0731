// Long texts, for the tests of limits.
#pragma once

#include <string>
#include <string_view>

namespace gantry::test {

inline std::string repeated(std::string_view part, std::size_t times) {
  std::string whole;
  while (times-- > 0) whole += part;
  return whole;
}

}  // namespace gantry::test
