#include "target.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "gantry/error.hpp"

namespace gantry::cpu {
namespace {

constexpr std::string_view kPlatform = "x86-64-linux";
constexpr std::string_view kTunePrefix = "-tune_";
constexpr std::string_view kNoSimd = "-no_simd";
constexpr std::array<std::string_view, 3> kIsaTokens{"", "-avx2", "-avx512"};

}  // namespace

std::string to_string(const Target& target) {
  return fmt::format("{}{}{}{}{}", kPlatform, kIsaTokens[static_cast<std::size_t>(target.isa)],
                     target.use_simd ? "" : kNoSimd, kTunePrefix, target.tune);
}

Target parse_target(std::string_view text) {
  std::string_view rest = text;
  const auto take = [&](std::string_view token) {
    const bool is_next = !token.empty() && rest.starts_with(token);
    if (is_next) rest.remove_prefix(token.size());
    return is_next;
  };

  Target target;
  const bool has_platform = take(kPlatform);
  const auto* isa = std::ranges::find_if(kIsaTokens, take);
  if (isa != kIsaTokens.end()) target.isa = static_cast<Isa>(isa - kIsaTokens.begin());
  target.use_simd = !take(kNoSimd);
  if (take(kTunePrefix)) target.tune = std::exchange(rest, {});
  if (!has_platform || !rest.empty()) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                fmt::format("cannot read the CPU target '{}' at '{}'", text, rest));
  }
  return target;
}

}  // namespace gantry::cpu
