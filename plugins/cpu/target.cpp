#include "target.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "gantry/error.hpp"
#include "gantry/support/text.hpp"

namespace gantry::cpu {
namespace {

struct ExtensionToken {
  const char* name;
  Extension extension;
  unsigned implies;
  std::string_view llvm_features;
};

// Each comes after all that it implies.
constexpr auto kExtensionTokens = std::to_array<ExtensionToken>({
    {"sse41", kSse41, 0, "sse4.1"},
    {"avx", kAvx, kSse41, "avx,popcnt"},
    {"f16c", kF16c, kAvx, "f16c"},
    {"fma", kFma, kAvx, "fma"},
    {"avx2", kAvx2, kAvx, "avx2,bmi,bmi2,lzcnt,movbe"},
    {"avx512", kAvx512, kAvx2 | kFma | kF16c,
     "avx512f,avx512cd,avx512bw,avx512dq,avx512vl,evex512"},
    {"avx512_skylake", kAvx512, 0, "avx512f,avx512cd,avx512bw,avx512dq,avx512vl"},
    {"avx512_cannonlake", kVbmi, kAvx512, "avx512vbmi,avx512ifma"},
});

constexpr std::string_view kTunePrefix = "tune_";

void read_token(Target& target, std::string_view token) {
  const auto* known = std::ranges::find(kExtensionTokens, token, &ExtensionToken::name);
  if (known != kExtensionTokens.end()) {
    if (target.architecture != Architecture::X86) {
      throw Error(GANTRY_ERROR_INVALID_ARGUMENT, fmt::format("'{}' is only for x86", token));
    }
    target.add(known->extension);
  } else if (token.starts_with(kTunePrefix)) {
    target.tune = token.substr(kTunePrefix.size());
  } else if (token == "arm") {
    target.architecture = Architecture::Arm;
  } else if (token == "no_simd") {
    target.use_simd = false;
  } else if (token == "debug") {
    target.is_debug = true;
  } else if (token == "profile") {
    target.is_profile = true;
  } else if (token != "x86" && token != "64" && token != "linux") {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT, fmt::format("unknown CPU token '{}'", token));
  }
}

}  // namespace

void Target::add(unsigned more_extensions) {
  extensions |= more_extensions;
  std::for_each(kExtensionTokens.rbegin(), kExtensionTokens.rend(), [&](const ExtensionToken& it) {
    if (has(it.extension)) extensions |= it.implies;
  });
  isa = has(kAvx2) ? Isa::Avx2 : Isa::Baseline;
  if (has(kAvx512)) isa = Isa::Avx512;
}

void Target::limit_to(Isa level) {
  if (level == Isa::Baseline) extensions = 0;
  if (level == Isa::Avx2) extensions &= ~(kAvx512 | kVbmi);
  isa = std::min(isa, level);
}

std::vector<const char*> target_tokens() {
  std::vector<const char*> tokens{"tune_*", "no_simd", "debug", "profile"};
  for (const ExtensionToken& token : kExtensionTokens) tokens.push_back(token.name);
  return tokens;
}

unsigned extensions_where(const std::function<bool(std::string_view feature)>& is_present) {
  unsigned found = 0;
  unsigned lacking = 0;
  for (const ExtensionToken& token : kExtensionTokens) {
    const bool is_whole = (token.implies & lacking) == 0 &&
                          std::ranges::all_of(support::split(token.llvm_features, ','), is_present);
    (is_whole ? found : lacking) |= token.extension;
  }
  return found & ~lacking;
}

std::string llvm_features(const Target& target) {
  std::vector<std::string_view> features;
  if (target.architecture == Architecture::Arm) features.emplace_back("neon");
  for (const ExtensionToken& token : kExtensionTokens) {
    if (!target.has(token.extension)) continue;
    std::ranges::copy(support::split(token.llvm_features, ','), std::back_inserter(features));
  }
  return features.empty() ? "" : fmt::format("+{}", fmt::join(features, ",+"));
}

std::string llvm_processor(const Target& target) {
  std::string name = target.tune.empty() ? "generic" : target.tune;
  std::ranges::replace(name, '_', '-');
  return name;
}

std::string to_string(const Target& target) {
  std::string text = target.architecture == Architecture::Arm ? "arm-64-linux" : "x86-64-linux";
  if (!target.tune.empty()) text += fmt::format("-{}{}", kTunePrefix, target.tune);
  for (const ExtensionToken& token : kExtensionTokens) {
    if (target.has(token.extension)) text += fmt::format("-{}", token.name);
  }
  if (!target.use_simd) text += "-no_simd";
  if (target.is_debug) text += "-debug";
  if (target.is_profile) text += "-profile";
  return text;
}

Target parse_target(std::string_view text) {
  Target target;
  for (const std::string_view token : support::split(text, '-')) read_token(target, token);
  return target;
}

}  // namespace gantry::cpu
