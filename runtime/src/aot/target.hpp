// A target in Halide's spelling, read with the tokens that plugins registered.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "registry/registry.hpp"

namespace gantry::core {

// The runtime's own tokens. They change the IR, and so suit every backend.
inline constexpr std::string_view kStrictFloat = "strict_float";
inline constexpr std::string_view kChecked = "checked";

// As gantry_code_target.
struct CodeTarget {
  static auto fields(auto& self) {
    return std::tie(self.text, self.form, self.features, self.capability);
  }

  std::string text;
  gantry_code_form form = GANTRY_CODE_BINARY;
  std::uint64_t features = 0;
  std::uint32_t capability = 0;
  // These two are not stored.
  std::uint32_t max_group_size = 0;
  std::uint64_t local_memory = 0;
};

// What a target asks of one backend.
struct BackendTargets {
  const gantry_compiler_factory* compiler;
  std::vector<CodeTarget> targets;  // Never empty.
};

struct Target {
  static constexpr std::uint32_t kBits = 64;
  static constexpr std::string_view kOs = "linux";

  // Throws GANTRY_ERROR_INVALID_ARGUMENT, naming a token that is unknown or would have no effect.
  static Target parse(const Registry& registry, std::string_view text);
  std::string text() const;

  std::string architecture;  // Empty if the target has only devices.
  std::string processor;
  std::set<std::string, std::less<>> features;
  std::vector<BackendTargets> backends;  // Never empty. The processor's is last.
};

// All null if the compiler has none.
gantry_ahead_of_time_table ahead_of_time_of(const gantry_compiler_factory& compiler);

}  // namespace gantry::core
