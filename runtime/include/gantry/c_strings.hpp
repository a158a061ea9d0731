// Lists of strings, between their C and C++ forms.
#pragma once

#include <string>
#include <vector>

namespace gantry::detail {

// The strings of a list that ends with null. The list itself may be null.
inline std::vector<std::string> read_names(const char* const* names) {
  std::vector<std::string> list;
  for (; names != nullptr && *names != nullptr; ++names) list.emplace_back(*names);
  return list;
}

// Valid while `strings` is.
inline std::vector<const char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<const char*> pointers;
  pointers.reserve(strings.size());
  for (const std::string& string : strings) pointers.push_back(string.c_str());
  return pointers;
}

}  // namespace gantry::detail
