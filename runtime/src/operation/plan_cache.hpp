// Finds the version of a named operation that serves a request, and remembers its plan.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

#include "operation/plan.hpp"

namespace gantry::core {

class PlanCache {
 public:
  // The plan used longest ago makes way for one more than this.
  static constexpr std::size_t kLimit = 256;

  explicit PlanCache(Device& device) : device_(device) {}

  void run(Stream& stream, std::string_view name, std::span<const gantry_array> operands,
           std::span<const gantry_operation_setting> settings);
  void clear();

 private:
  struct Request;
  struct Entry {
    std::shared_ptr<const Plan> plan;
    std::uint64_t used_at = 0;
  };

  std::shared_ptr<const Plan> find_plan(const Request& request);
  std::shared_ptr<const Plan> ask_versions(const Request& request);
  std::shared_ptr<const Plan> ask(const Operation& version, const Request& request);
  std::shared_ptr<Module> build(const gantry_program_source& source);

  Device& device_;
  std::mutex mutex_;  // Not held while a plugin is called.
  std::map<std::string, Entry> plans_;
  std::map<std::string, std::weak_ptr<Module>> modules_;  // Plans for many shapes share one.
  std::uint64_t clock_ = 0;
};

}  // namespace gantry::core
