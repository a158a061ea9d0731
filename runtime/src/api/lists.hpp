// Lists as the C API hands them out: of pointers, with null at the end.
#pragma once

#include <string>
#include <vector>

#include "gantry/c_strings.hpp"

namespace gantry::core {

inline std::vector<const char*> name_list(const std::vector<std::string>& names) {
  std::vector<const char*> list = gantry::detail::c_strings(names);
  list.push_back(nullptr);
  return list;
}

template <typename T>
std::vector<const T*> address_list(const std::vector<T>& items) {
  std::vector<const T*> list;
  list.reserve(items.size() + 1);
  for (const T& item : items) list.push_back(&item);
  list.push_back(nullptr);
  return list;
}

}  // namespace gantry::core
