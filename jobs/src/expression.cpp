#include "expression.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "context.hpp"
#include "gantry/support/suggest.hpp"
#include "gantry/support/text.hpp"

namespace gantry::jobs {

bool is_identifier(std::string_view text) {
  const auto is_letter = [](char c) {
    return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  };
  return !text.empty() && is_letter(text.front()) &&
         std::ranges::all_of(text, [&](char c) { return is_letter(c) || (c >= '0' && c <= '9'); });
}

Expression::Expression(yaml::Node node) : node_(std::move(node)) {
  if (!read_node()) node_.fail_expected("a number, a name, or two of these with one of + - * /");
}

std::optional<Expression> Expression::parse(yaml::Node node) {
  Expression expression(std::move(node), std::nullopt);
  if (!expression.read_node()) return std::nullopt;
  return expression;
}

bool Expression::read_node() {
  if (!node_.is_scalar()) return false;
  const std::string_view text = node_.as_string();
  if (take_operands({text})) return true;
  // The operator is among the first three signs, as in "-1e-3*x".
  std::size_t at = text.find_first_of("+-*/");
  for (int tries = 0; tries < 3 && at != std::string_view::npos; ++tries) {
    operation_ = text[at];
    if (take_operands({text.substr(0, at), text.substr(at + 1)})) return true;
    at = text.find_first_of("+-*/", at + 1);
  }
  return false;
}

bool Expression::take_operands(std::initializer_list<std::string_view> texts) {
  operands_.clear();
  for (const std::string_view text : texts) {
    if (const std::optional<Scalar> number = Scalar::parse(text)) {
      operands_.emplace_back(*number);
    } else if (is_identifier(support::trim(text))) {
      operands_.emplace_back(std::string(support::trim(text)));
    }
  }
  return operands_.size() == texts.size();
}

const std::string* Expression::bare_name() const {
  return operands_.size() == 1 ? std::get_if<std::string>(&operands_.front()) : nullptr;
}

std::vector<std::string> Expression::names() const {
  std::vector<std::string> names;
  for (const Operand& operand : operands_) {
    if (const auto* name = std::get_if<std::string>(&operand)) names.push_back(*name);
  }
  return names;
}

bool Expression::is_known_in(const Scope& scope) const {
  return std::ranges::all_of(operands_, [&](const Operand& operand) {
    const auto* name = std::get_if<std::string>(&operand);
    return !name || scope.contains(*name);
  });
}

bool Expression::differs_between(const Scope& one, const Scope& other) const {
  return std::ranges::any_of(operands_, [&](const Operand& operand) {
    return std::holds_alternative<std::string>(operand) &&
           value_of(operand, one) != value_of(operand, other);
  });
}

Scalar Expression::value_of(const Operand& operand, const Scope& scope) const {
  if (const auto* number = std::get_if<Scalar>(&operand)) return *number;
  const auto& name = std::get<std::string>(operand);
  const auto found = scope.find(name);
  if (found == scope.end()) {
    node_.fail(fmt::format("'{}' is neither a param nor a size of an input{}", name,
                           support::suggestion(name, keys_of(scope))));
  }
  return found->second;
}

Scalar Expression::evaluate(const Scope& scope, Division division) const {
  const Scalar left = value_of(operands_.front(), scope);
  if (operands_.size() == 1) return left;
  const Scalar right = value_of(operands_.back(), scope);
  return at_node(node_, [&] { return left.apply(operation_, right, division); });
}

Number Expression::number(const Scope& scope, gantry_dtype dtype) const {
  const Scalar value = evaluate(scope, division_for(dtype));
  return at_node(node_, [&] { return value.to_number(dtype); });
}

std::uint64_t Expression::size(const Scope& scope) const {
  const Scalar number = evaluate(scope, Division::Whole);
  return at_node(node_, [&] { return number.to_size(); });
}

void Expression::store(const Scope& scope, gantry_dtype dtype, std::byte* to) const {
  const Scalar number = evaluate(scope, division_for(dtype));
  at_node(node_, [&] { number.store(dtype, to); });
}

}  // namespace gantry::jobs
