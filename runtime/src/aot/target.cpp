#include "aot/target.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "failure.hpp"
#include "gantry/c_strings.hpp"
#include "gantry/support/suggest.hpp"
#include "gantry/support/text.hpp"
#include "registry/call.hpp"
#include "registry/sized.hpp"

namespace gantry::core {
namespace {

constexpr std::string_view kTunePrefix = "tune_";
constexpr std::size_t kMaxTargetSize = 4096;
#ifdef __aarch64__
constexpr std::string_view kHostArchitecture = "arm";
#else
constexpr std::string_view kHostArchitecture = "x86";
#endif

[[noreturn]] void refuse_target(const std::string& reason) {
  throw Error(GANTRY_ERROR_INVALID_ARGUMENT, reason);
}

bool is_for_all_backends(std::string_view token) {
  return token == kStrictFloat || token == kChecked;
}

// A compiler, and the words that it knows.
struct Vocabulary {
  explicit Vocabulary(const gantry_compiler_factory& of)
      : compiler(&of),
        table(ahead_of_time_of(of)),
        architectures(detail::read_names(table.architectures)),
        tokens(detail::read_names(table.tokens)) {}

  bool is_for_devices() const { return architectures.empty(); }
  bool has_architecture(std::string_view name) const {
    return std::ranges::count(architectures, name) != 0;
  }
  bool has_token(std::string_view token) const {
    return std::ranges::any_of(tokens, [&](std::string_view known) {
      if (!known.ends_with('*')) return token == known;
      return token.size() >= known.size() && token.starts_with(known.substr(0, known.size() - 1));
    });
  }

  std::vector<CodeTarget> resolve(const std::vector<std::string>& given) const {
    struct Output {
      std::vector<CodeTarget> targets;
      DeferredFailure failure;
    } output;
    const gantry_code_target_sink sink{
        &output, [](void* context, const gantry_code_target* written) noexcept {
          auto& self = *static_cast<Output*>(context);
          const gantry_code_target it = read_sized(written);
          self.failure.catch_from([&] {
            self.targets.push_back(
                {it.text, it.form, it.features, it.capability, it.max_group_size, it.local_memory});
          });
        }};
    std::vector<const char*> list = detail::c_strings(given);
    list.push_back(nullptr);
    call_plugin(table.resolve, compiler->self, list.data(), &sink);
    output.failure.rethrow();
    if (output.targets.empty()) throw Error(GANTRY_ERROR_INTERNAL, "a plugin returned no target");
    return std::move(output.targets);
  }

  const gantry_compiler_factory* compiler;
  gantry_ahead_of_time_table table;
  std::vector<std::string> architectures;
  std::vector<std::string> tokens;
};

class TargetParser {
 public:
  explicit TargetParser(const Registry& registry) {
    for (const gantry_compiler_factory& compiler : registry.compilers()) {
      if (ahead_of_time_of(compiler).resolve != nullptr) vocabularies_.emplace_back(compiler);
    }
  }

  Target parse(std::string_view text) && {
    for (const std::string_view token : support::split(text, '-')) read(token);
    const std::vector<std::string> given = words();
    // With no architecture it is this machine's, unless all that is asked is for devices.
    select_devices();
    if (selected_.empty() || has_platform_part_ || std::ranges::any_of(given, [&](const auto& it) {
          return !has_effect(it) && is_for_processors(it);
        })) {
      if (target_.architecture.empty()) target_.architecture = kHostArchitecture;
    }
    select_processor();
    for (const std::string& token : given) require_effect(token);
    if (is_host_) add_host_tokens();
    if (selected_.empty()) refuse_target("no installed plugin makes code for it");
    for (const Vocabulary* vocabulary : selected_) resolve(*vocabulary);
    return std::move(target_);
  }

 private:
  bool any_vocabulary(auto predicate) const {
    return std::ranges::any_of(vocabularies_, predicate);
  }

  void read(std::string_view token) {
    if (token == "host") {
      is_host_ = true;
      set_once(target_.architecture, kHostArchitecture, token, "architecture");
    } else if (token == kHostArchitecture ||
               any_vocabulary([&](const Vocabulary& it) { return it.has_architecture(token); })) {
      set_once(target_.architecture, token, token, "architecture");
    } else if (token == Target::kOs || token == std::to_string(Target::kBits)) {
      has_platform_part_ = true;
    } else if (!is_known(token)) {
      refuse_target(
          fmt::format("unknown token '{}'{}", token, support::suggestion(token, all_tokens())));
    } else if (token.starts_with(kTunePrefix)) {
      set_once(target_.processor, token.substr(kTunePrefix.size()), token, "processor");
    } else {
      target_.features.emplace(token);
    }
  }

  static void set_once(std::string& part, std::string_view value, std::string_view token,
                       std::string_view what) {
    if (!part.empty() && part != value) {
      refuse_target(fmt::format("'{}' is a second {}, after {}", token, what, part));
    }
    part = value;
  }

  bool is_known(std::string_view token) const {
    return is_for_all_backends(token) || any_vocabulary([&](const Vocabulary& it) {
             return it.has_token(token) || (it.is_for_devices() && token == it.compiler->backend);
           });
  }

  // `debug` and `profile` only say how to compile, whichever of the installed plugins know them.
  bool is_for_processors(std::string_view token) const {
    return token != "debug" && token != "profile" && any_vocabulary([&](const Vocabulary& it) {
             return !it.is_for_devices() && it.has_token(token);
           });
  }

  std::vector<std::string> all_tokens() const {
    std::set<std::string> all{"host", std::to_string(Target::kBits), std::string(Target::kOs),
                              std::string(kStrictFloat), std::string(kChecked)};
    for (const Vocabulary& it : vocabularies_) {
      if (it.is_for_devices()) all.emplace(it.compiler->backend);
      all.insert(it.architectures.begin(), it.architectures.end());
      all.insert(it.tokens.begin(), it.tokens.end());
    }
    return {all.begin(), all.end()};
  }

  // The processor and the features, as tokens.
  std::vector<std::string> words() const {
    std::vector<std::string> all(target_.features.begin(), target_.features.end());
    if (!target_.processor.empty()) all.push_back(std::string(kTunePrefix) + target_.processor);
    return all;
  }

  void select_devices() {
    for (const Vocabulary& it : vocabularies_) {
      if (it.is_for_devices() && target_.features.contains(it.compiler->backend)) {
        selected_.push_back(&it);
      }
    }
  }

  void select_processor() {
    for (const Vocabulary& it : vocabularies_) {
      if (it.has_architecture(target_.architecture)) return selected_.push_back(&it);
    }
  }

  bool has_effect(std::string_view token) const {
    return is_for_all_backends(token) || std::ranges::any_of(selected_, [&](const Vocabulary* it) {
             return it->has_token(token) || token == it->compiler->backend;
           });
  }

  void require_effect(std::string_view token) const {
    if (has_effect(token)) return;
    std::vector<std::string> needed;
    for (const Vocabulary& it : vocabularies_) {
      if (it.has_token(token))
        needed.emplace_back(it.is_for_devices() ? it.compiler->backend : "host");
    }
    refuse_target(
        fmt::format("'{}' has no effect without '{}'", token, fmt::join(needed, "' or '")));
  }

  // A processor that the target names takes the place of this machine's.
  void add_host_tokens() {
    for (const Vocabulary* it : selected_) {
      if (it->is_for_devices() || it->table.host == nullptr) continue;
      const std::string tokens = text_from_plugin(it->table.host, it->compiler->self);
      for (const std::string_view token : support::split(tokens, '-')) {
        if (target_.processor.empty() || !token.starts_with(kTunePrefix)) read(token);
      }
    }
  }

  void resolve(const Vocabulary& vocabulary) {
    std::vector<std::string> tokens = words();
    std::erase_if(tokens, [&](const std::string& token) { return !vocabulary.has_token(token); });
    if (!vocabulary.is_for_devices()) tokens.insert(tokens.begin(), target_.architecture);
    target_.backends.push_back({vocabulary.compiler, vocabulary.resolve(tokens)});
  }

  std::vector<Vocabulary> vocabularies_;
  std::vector<const Vocabulary*> selected_;
  Target target_;
  bool is_host_ = false;
  bool has_platform_part_ = false;
};

}  // namespace

gantry_ahead_of_time_table ahead_of_time_of(const gantry_compiler_factory& compiler) {
  return compiler.ahead_of_time != nullptr ? read_sized(compiler.ahead_of_time)
                                           : gantry_ahead_of_time_table{};
}

Target Target::parse(const Registry& registry, std::string_view text) {
  try {
    if (text.size() > kMaxTargetSize) {
      refuse_target(fmt::format("it is longer than {} characters", kMaxTargetSize));
    }
    return TargetParser(registry).parse(text);
  } catch (const Error& error) {
    throw Error(error.status(), fmt::format("target '{:.200}': {}", text, error.what()));
  }
}

std::string Target::text() const {
  std::vector<std::string> tokens;
  if (!architecture.empty()) tokens.push_back(fmt::format("{}-{}-{}", architecture, kBits, kOs));
  if (!processor.empty()) tokens.push_back(std::string(kTunePrefix) + processor);
  tokens.insert(tokens.end(), features.begin(), features.end());
  return fmt::format("{}", fmt::join(tokens, "-"));
}

}  // namespace gantry::core
