// What a job may write wherever a number goes: a number, a name, or two of these with + - * or /.
#ifndef GANTRY_JOBS_EXPRESSION_HPP
#define GANTRY_JOBS_EXPRESSION_HPP

#include <map>
#include <vector>

#include "gantry/support/yaml.hpp"
#include "scalar.hpp"

namespace gantry::jobs {

// The values of params and named sizes.
using Scope = std::map<std::string, Scalar, std::less<>>;

// Letters, digits and underscores, with no digit first.
bool is_identifier(std::string_view text);

template <typename Map>
std::vector<std::string> keys_of(const Map& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.push_back(entry.first);
  return keys;
}

// Every failure names the place of `node()`.
class Expression {
 public:
  explicit Expression(yaml::Node node);
  // None where the constructor fails.
  static std::optional<Expression> parse(yaml::Node node);

  const yaml::Node& node() const { return node_; }
  // The name, if the expression is nothing else.
  const std::string* bare_name() const;
  std::vector<std::string> names() const;
  bool is_known_in(const Scope& scope) const;
  bool differs_between(const Scope& one, const Scope& other) const;

  Scalar evaluate(const Scope& scope, Division division) const;
  Number number(const Scope& scope, gantry_dtype dtype) const;
  std::uint64_t size(const Scope& scope) const;
  void store(const Scope& scope, gantry_dtype dtype, std::byte* to) const;

 private:
  using Operand = std::variant<std::string, Scalar>;

  Expression(yaml::Node node, std::nullopt_t) : node_(std::move(node)) {}

  bool read_node();
  bool take_operands(std::initializer_list<std::string_view> texts);
  Scalar value_of(const Operand& operand, const Scope& scope) const;

  yaml::Node node_;
  std::vector<Operand> operands_;  // One or two.
  char operation_ = 0;
};

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_EXPRESSION_HPP
