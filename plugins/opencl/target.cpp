#include "target.hpp"

#include <fmt/format.h>

#include <utility>

#include "gantry/support/text.hpp"

namespace gantry::opencl {
namespace {

constexpr std::pair<std::string_view, bool Target::*> kTargetFlags[] = {
    {"debug", &Target::is_debug},
    {"fma", &Target::fuses_floats},
    {"rounded-division", &Target::rounds_division},
    {"embedded", &Target::is_embedded}};
constexpr std::string_view kStackPrefix = "stack=";

}  // namespace

Target Target::parse(std::string_view text) {
  Target target;
  for (const std::string_view word : support::split(text, ',')) {
    for (const auto& [name, flag] : kTargetFlags) target.*flag |= word == name;
    if (word.starts_with(kStackPrefix)) {
      target.group_stack = support::parse_unsigned(word.substr(kStackPrefix.size())).value_or(0);
    }
  }
  return target;
}

std::string Target::text() const {
  std::string words = "opencl";
  for (const auto& [name, flag] : kTargetFlags) {
    if (this->*flag) words += fmt::format(",{}", name);
  }
  if (group_stack != 0) words += fmt::format(",{}{}", kStackPrefix, group_stack);
  return words;
}

}  // namespace gantry::opencl
