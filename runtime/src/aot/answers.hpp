// What plugins answered for one kind of device, as a bundle holds it. See gantry/c/transcript.h.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "aot/target.hpp"

namespace gantry::core {

// Texts, each under the digest of its question.
using Entries = std::map<std::string, std::string, std::less<>>;

// As gantry_option.
struct StoredOption {
  static auto fields(auto& self) {
    return std::tie(self.type, self.name, self.alias, self.default_text, self.minimum, self.maximum,
                    self.choices);
  }

  std::uint32_t type = 0;
  std::string name;
  std::string alias;
  std::string default_text;
  std::int64_t minimum = 0;
  std::int64_t maximum = 0;
  std::vector<std::string> choices;
};

// What a plugin registered for one version of an operation.
struct StoredVersion {
  static auto fields(auto& self) {
    return std::tie(self.operation, self.name, self.plugin, self.operand_names, self.options,
                    self.output_count, self.works_in_place);
  }

  std::string operation;
  std::string name;
  std::string plugin;
  std::vector<std::string> operand_names;
  std::vector<StoredOption> options;
  std::uint32_t output_count = 1;
  bool works_in_place = false;
};

struct Answers {
  // It changes with any stored form, and with how a question is digested.
  static constexpr std::uint32_t kVersion = 1;

  // What of them suits a device. Each includes those before it.
  enum class Fit : std::uint8_t { Programs, Plans, Code };

  static auto fields(auto& self) {
    return std::tie(self.backend, self.format, self.target, self.required_features, self.has_fused,
                    self.versions, self.programs, self.plans, self.fusions, self.code);
  }

  std::string backend;
  std::string format;  // Of the programs.
  CodeTarget target;
  std::uint64_t required_features = 0;
  bool has_fused = false;
  std::vector<StoredVersion> versions;  // In the order in which they are asked.
  Entries programs;
  Entries plans;
  Entries fusions;
  Entries code;
};

}  // namespace gantry::core
