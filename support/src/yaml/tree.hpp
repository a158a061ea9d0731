// What a yaml::Node holds, and how the reader fails.
#pragma once

#include <variant>
#include <vector>

#include "gantry/support/yaml.hpp"

namespace gantry::yaml {

struct Position {
  std::uint32_t line = 1;
  std::uint32_t column = 1;
};

struct Node::Data {
  std::shared_ptr<const std::string> file;
  Position position;
  // In the order of Kind.
  std::variant<std::monostate, std::string, std::vector<Node>, std::vector<Entry>> content;
};

[[noreturn]] void fail_at(const std::string& file, Position position, std::string_view message);
[[noreturn]] void fail_too_deep(const std::string& file, Position position);
[[noreturn]] void fail_too_many_nodes(const std::string& file, Position position);

}  // namespace gantry::yaml
