#include "graph/planner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

namespace gantry::core {
namespace {

// A round is rarely the cause of another. This many keep the time in proportion to the steps.
constexpr int kMostRounds = 8;

class Planner {
 public:
  Planner(Device& device, const FusionPolicy& policy, std::deque<Step>& steps)
      : device_(device), fuser_(policy.fuser), why_not_(policy.why_not), steps_(steps) {
    for (const Step& step : steps) {
      const auto& operation = step.operation;
      plans_.push_back(
          operation ? (operation->fusable ? operation->fusable : operation->usual).get() : nullptr);
    }
  }

  std::unique_ptr<ChosenWork> choose() {
    for (int round = 0; why_not_.empty() && round < kMostRounds; ++round) {
      expand();
      if (try_fusing()) return finish();
    }
    if (why_not_.empty()) why_not_ = "no fused form was found that the device can run";
    fall_back(std::vector<bool>(steps_.size()));
    expand();
    chosen_->work = chosen_->expansion.work;
    chosen_->explanation = fmt::format("not fused: {}\n", why_not_);
    return finish();
  }

 private:
  void expand() {
    forget_plan(steps_);
    chosen_ = std::make_unique<ChosenWork>();
    for (std::uint32_t i = 0; i < steps_.size(); ++i) {
      in_step(i, [&] { chosen_->expansion.add(device_, i, steps_[i], plans_[i]); });
    }
    chosen_->memories = Memories(chosen_->expansion.work);
  }

  std::string name_of_work(const Work& work) const {
    const std::string& given = steps_[work.step].name;
    if (const auto& operation = steps_[work.step].operation) {
      const std::string& name = given.empty() ? operation->request.name : given;
      const bool is_whole = plans_[work.step]->steps().size() == 1 || work.kernel == nullptr;
      return is_whole ? name : fmt::format("{}/{}", name, work.kernel->info->name);
    }
    if (!given.empty()) return given;
    if (work.kernel != nullptr) return work.kernel->info->name;
    return work.kind == Work::Kind::Copy ? "copy" : "fill";
  }

  // False if another round is needed.
  bool try_fusing() {
    const std::vector<Work>& work = chosen_->expansion.work;
    std::vector<std::string> names;
    std::vector<bool> is_left_alone;
    for (const Work& one : work) {
      names.push_back(name_of_work(one));
      is_left_alone.push_back(left_alone_.contains({one.step, one.part}));
    }
    Rewriting rewriting;
    if (const auto failure = failure_of([&] {
          rewriting = fuse(device_, fuser_, work, chosen_->memories, names, is_left_alone);
        })) {
      why_not_ = fmt::format("the fusion plugin failed: {}", failure->what());
      return false;
    }

    bool can_run = true;
    std::vector<bool> is_fused_with_another(steps_.size());
    for (const Rewriting::Fused& fused : rewriting.fused) {
      modules_.push_back(fused.module);
      const bool joins_steps = std::ranges::any_of(fused.steps, [&](std::uint32_t index) {
        return work[index].step != work[fused.steps.front()].step;
      });
      for (const std::uint32_t index : fused.steps) {
        if (joins_steps) is_fused_with_another[work[index].step] = true;
      }
      if (!fused.failure.empty()) leave_alone(fused, names);
      can_run &= fused.failure.empty();
    }
    if (!can_run || fall_back(is_fused_with_another)) return false;
    adopt(std::move(rewriting));
    return true;
  }

  // Its steps cannot simply take its place: the plugin may have moved or removed others for it.
  void leave_alone(const Rewriting::Fused& fused, const std::vector<std::string>& names) {
    std::vector<std::string_view> parts;
    for (const std::uint32_t index : fused.steps) {
      const Work& work = chosen_->expansion.work[index];
      left_alone_.emplace(work.step, work.part);
      parts.emplace_back(names[index]);
    }
    notes_ += fmt::format("not fused: {}, since {} cannot run them as one kernel: {}\n",
                          fmt::join(parts, ", "), device_.driver().label(), fused.failure);
  }

  // Gives the usual version to each operation that did not fuse. True if that changed any.
  bool fall_back(const std::vector<bool>& is_fused) {
    bool has_changed = false;
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      Step::Operation* operation = steps_[i].operation.get();
      if (operation == nullptr || is_fused[i]) continue;
      if (!operation->usual) {
        in_step(i, [&] { operation->usual = fuser_.plans->find(operation->request); });
      }
      if (&operation->usual->version() == &plans_[i]->version()) continue;
      plans_[i] = operation->usual.get();
      has_changed = true;
    }
    return has_changed;
  }

  void adopt(Rewriting rewriting) {
    for (Argument* argument : rewriting.relied_on) argument->planned.is_relied_on = true;
    for (const std::uint32_t index : rewriting.shortened) {
      Memory& memory = chosen_->memories.all()[index];
      if (memory.temporary != nullptr) memory.lifetime = GANTRY_LIFETIME_REPLAY;
    }
    for (const Rewriting::Fused& fused : rewriting.fused) {
      chosen_->fused_modules.push_back(fused.module);
    }
    chosen_->work = std::move(rewriting.work);
    chosen_->explanation = std::move(rewriting.explanation);
    if (std::ranges::any_of(chosen_->memories.all(), &Memory::is_uncertain)) {
      notes_ +=
          "not fused: steps that use wrapped or exported buffers, since the backend cannot tell "
          "whether those overlap\n";
    }
  }

  std::unique_ptr<ChosenWork> finish() {
    chosen_->explanation += notes_;
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      if (plans_[i] == nullptr) continue;
      chosen_->explanation +=
          fmt::format("{}: operation '{}' is served by '{}'\n",
                      steps_[i].name.empty() ? fmt::format("step {}", i) : steps_[i].name,
                      steps_[i].operation->request.name, plans_[i]->version().name);
    }
    return std::move(chosen_);
  }

  Device& device_;
  const Fuser& fuser_;
  std::string why_not_;
  std::deque<Step>& steps_;
  std::vector<const Plan*> plans_;                                // Null but for operations.
  std::set<std::pair<std::uint32_t, std::uint32_t>> left_alone_;  // By step and part.
  std::vector<std::shared_ptr<Module>> modules_;  // So that no round compiles twice.
  std::string notes_;
  std::unique_ptr<ChosenWork> chosen_;
};

}  // namespace

FusionPolicy::FusionPolicy(Device& device, bool is_wanted, Transcript* transcript)
    : fuser(Fuser::find(device, transcript)) {
  if (!is_wanted) {
    why_not = "fusion is turned off for this graph";
  } else if (fuser.fusion == nullptr) {
    why_not = "no fusion plugin is installed";
  } else if (const char* reason = device.driver().info().no_compiler_reason;
             reason && !transcript) {
    why_not = fmt::format("the device cannot compile: {}", reason);
  }
}

void forget_plan(std::deque<Step>& steps) {
  for (Step& step : steps) {
    for (Argument& argument : step.arguments) argument.planned = {};
  }
}

std::unique_ptr<ChosenWork> choose_work(Device& device, const FusionPolicy& policy,
                                        std::deque<Step>& steps) {
  return Planner(device, policy, steps).choose();
}

}  // namespace gantry::core
