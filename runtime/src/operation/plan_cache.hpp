// Finds the version of a named operation that serves a request, and remembers its plan.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "gantry/support/spin_lock.hpp"
#include "operation/plan.hpp"
#include "operation/request.hpp"

namespace gantry::core {

class Transcript;

class PlanCache {
 public:
  // The plan used longest ago makes way for one more than this.
  static constexpr std::size_t kLimit = 256;

  // With a transcript, which then owns this, it is that which gives versions, programs and code.
  explicit PlanCache(Device& device, Transcript* transcript = nullptr)
      : device_(device), transcript_(transcript), mutex_(device.plans_mutex()) {}

  Device& device() const { return device_; }

  // With a plan that is known, this takes no memory from the heap.
  void run(Stream& stream, const char* name, std::span<const gantry_array> operands,
           std::span<const gantry_operation_setting> settings);
  // That of the best version.
  std::shared_ptr<const Plan> find(const OperationRequest& request);
  // A portable plan that is to be preferred to a backend's own versions if it can be fused, or
  // null. Those versions are not asked.
  std::shared_ptr<const Plan> find_fusable(const OperationRequest& request);
  // As the first version that has it declares it. Throws if none does.
  const gantry_option& find_option(std::string_view operation, std::string_view name);
  // The module that has this key while anyone holds it, or else a new one.
  std::shared_ptr<Module> share_module(std::string key, const std::function<Translation()>& make);
  void clear();

 private:
  using SharedPlan = std::shared_ptr<const Plan>;
  struct Entry {
    SharedPlan plan;
    std::uint64_t used_at = 0;
  };
  using Key = std::span<const std::uint64_t>;
  // Both the hash and the comparison of keys.
  struct KeyTraits {
    using is_transparent = void;
    std::size_t operator()(Key key) const noexcept;
    bool operator()(Key a, Key b) const { return std::ranges::equal(a, b, std::equal_to{}); }
  };
  using Plans = std::unordered_map<std::vector<std::uint64_t>, Entry, KeyTraits, KeyTraits>;
  // A plan that has just been run. Holding the lock throughout the next run takes one atomic
  // instruction, where finding and sharing the plan takes three. Nobody waits for it.
  struct Recent {
    support::SpinLock lock;
    std::vector<std::uint64_t> key;
    SharedPlan plan;
  };

  SharedPlan find(Key key, const char* name, std::span<const gantry_array> operands,
                  std::span<const gantry_operation_setting> settings);
  std::vector<const Operation*> versions_of(std::string_view operation);
  std::optional<SharedPlan> recall(Plans& plans, Key key);
  SharedPlan remember(Plans& plans, const std::vector<std::uint64_t>& key, SharedPlan plan);
  SharedPlan ask_versions(const OperationRequest& request);
  SharedPlan ask_portable_versions(const OperationRequest& request);
  SharedPlan ask(const Operation& version, const OperationRequest& request, bool is_last_resort);

  Device& device_;
  Transcript* transcript_;
  std::array<Recent, 16> recent_;  // By the hash of the key.
  support::SpinLock& mutex_;       // Not held while a plugin is called.
  Plans best_;
  Plans fusable_;
  std::map<std::string, std::weak_ptr<Module>> modules_;
  std::uint64_t clock_ = 0;
};

}  // namespace gantry::core
