#include "compiler/target.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <vector>

#include "gantry/error.hpp"
#include "gantry/support/text.hpp"

namespace gantry::vulkan {
namespace {

constexpr std::string_view kTargetBase = "vulkan1.2";

struct TargetFlag {
  std::string_view name;
  bool Target::* member;
};

constexpr TargetFlag kTargetFlags[] = {
    {"fp64", &Target::has_doubles},     {"exact-division", &Target::divides_exactly},
    {"mesa", &Target::is_mesa},         {"nvidia", &Target::is_nvidia},
    {"cut-loops", &Target::cuts_loops},
};

// A width follows the name.
struct WidthFlag {
  std::string name_for(Widths width) const { return fmt::format("{}{}", name, width); }

  std::string_view name;
  Widths Target::* member;
};

constexpr WidthFlag kWidthFlags[] = {
    {"specials", &Target::keeps_specials},
    {"subnormals", &Target::keeps_subnormals},
    {"nearest", &Target::rounds_to_nearest},
};

// Gives false if there is no such flag.
bool set_flag(Target& target, std::string_view word) {
  for (const WidthFlag& flag : kWidthFlags) {
    for (const Widths width : kFloatWidths) {
      if (word != flag.name_for(width)) continue;
      target.*flag.member |= width;
      return true;
    }
  }
  const TargetFlag* flag = std::ranges::find(kTargetFlags, word, &TargetFlag::name);
  if (flag == std::end(kTargetFlags)) return false;
  target.*flag->member = true;
  return true;
}

[[noreturn]] void refuse_target(std::string_view text) {
  std::string flags;
  for (const TargetFlag& flag : kTargetFlags) flags += fmt::format(" +{}", flag.name);
  for (const WidthFlag& flag : kWidthFlags) flags += fmt::format(" +{}<width>", flag.name);
  throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
              fmt::format("'{}' is no Vulkan target: expected {}, then any of{}", text, kTargetBase,
                          flags));
}

}  // namespace

Target Target::parse(std::string_view text) {
  const std::vector<std::string_view> words = support::split(text, '+');
  if (words.empty() || words.front() != kTargetBase) refuse_target(text);
  Target target;
  for (const std::string_view word : std::span(words).subspan(1)) {
    if (!set_flag(target, word)) refuse_target(text);
  }
  return target;
}

std::string Target::text() const {
  std::string written(kTargetBase);
  for (const TargetFlag& flag : kTargetFlags) {
    if (this->*flag.member) written += fmt::format("+{}", flag.name);
  }
  for (const WidthFlag& flag : kWidthFlags) {
    for (const Widths width : kFloatWidths) {
      if ((this->*flag.member & width) != 0) written += "+" + flag.name_for(width);
    }
  }
  return written;
}

}  // namespace gantry::vulkan
