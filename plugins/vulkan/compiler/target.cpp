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
    {"fp64", &Target::has_doubles},
    {"specials32", &Target::keeps_specials_32},
    {"specials64", &Target::keeps_specials_64},
    {"subnormals32", &Target::keeps_subnormals_32},
    {"subnormals64", &Target::keeps_subnormals_64},
    {"exact-division", &Target::divides_exactly},
    {"mesa", &Target::is_mesa},
    {"nvidia", &Target::is_nvidia},
    {"cut-loops", &Target::cuts_loops},
};

[[noreturn]] void refuse_target(std::string_view text) {
  std::string flags;
  for (const TargetFlag& flag : kTargetFlags) flags += fmt::format(" +{}", flag.name);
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
    const TargetFlag* flag = std::ranges::find(kTargetFlags, word, &TargetFlag::name);
    if (flag == std::end(kTargetFlags)) refuse_target(text);
    target.*flag->member = true;
  }
  return target;
}

std::string Target::text() const {
  std::string written(kTargetBase);
  for (const TargetFlag& flag : kTargetFlags) {
    if (this->*flag.member) written += fmt::format("+{}", flag.name);
  }
  return written;
}

}  // namespace gantry::vulkan
