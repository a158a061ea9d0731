// Stands between some graphs and the plugins, and keeps or gives back the plugins' answers. See
// gantry/c/transcript.h.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "aot/answers.hpp"
#include "aot/stored_operation.hpp"
#include "device/device.hpp"
#include "fork_safe_mutex.hpp"
#include "kernel/translate.hpp"
#include "operation/plan_cache.hpp"

struct gantry_transcript {};

namespace gantry::core {

class Transcript final : public gantry_transcript, public Object {
 public:
  using Fit = Answers::Fit;
  using Ask = std::function<std::string()>;

  // An empty one, on a stand-in.
  Transcript(const std::shared_ptr<const Setup>& setup, const Target& target,
             const gantry_compiler_factory& compiler, const CodeTarget& code_target);
  // A bundle's.
  Transcript(Device& device, Answers answers, Fit fit);

  Device& device() const { return *device_; }
  PlanCache& plans() { return plans_; }
  const std::optional<Target>& target() const { return target_; }  // None for a bundle's.
  Answers answers() const;
  std::set<std::string> included_files() const;
  void check_plugins() const;

  Translation build(std::string_view key, const gantry_program_source& source);

  // In place of what the device's setup gives.
  std::vector<const Operation*> operation_versions(std::string_view name);
  Translation translate(const gantry_program_source& source);
  const gantry_fusion_factory& fusion() const { return fusion_; }
  const gantry_compiler_factory& compiler() const { return compiler_; }
  // Has the program's code kept here, or taken from here.
  void cover_code(Translation& translation) const;

  // For the stored operations and fusion. Only a transcript that is being taken calls `ask`.
  std::optional<std::string> recall(Entries Answers::* kind, const std::string& key,
                                    const Ask& ask) const;
  // Each gives a key for `program`.
  std::string keep_program(const gantry_program_source& source);
  std::string keep_fused(const BuiltProgram& program) const;
  BuiltProgram program(const std::string& key) const;
  // Null if there is none, or if the device could not compile what it makes.
  const gantry_fusion_factory* installed_fusion() const;

 private:
  // Modules share it, and may outlive the transcript.
  struct Store {
    std::optional<std::string> recall(Entries Answers::* kind, const std::string& key,
                                      const Ask& ask);

    Answers answers;
    bool is_being_taken = false;
    std::set<std::string> included_files;
    ForkSafeMutex mutex;  // Not held while a plugin is called.
  };

  BuiltProgram build_for_target(const gantry_program_source& given);
  Translation translation_of(const std::string& key, const char* name) const;

  Ref<Device> device_;
  std::optional<Target> target_;
  Fit fit_ = Fit::Code;
  const gantry_compiler_factory& compiler_;
  std::shared_ptr<Store> store_;
  gantry_fusion_factory fusion_;
  std::deque<StoredOperation> operations_;  // Guarded by the store's mutex.
  PlanCache plans_;
};

}  // namespace gantry::core
