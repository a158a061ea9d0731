#include "schedule.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gantry::jobs {
namespace {

// Enough to hide the cost of a replay, and few enough to plan quickly.
constexpr std::uint64_t kMaxUnrolledSteps = 128;
// What all of a job's repeats may be unrolled to, so that its graphs grow as its text does.
constexpr std::uint64_t kUnrollingBudget = 16384;
// A replay of fewer steps than this, each of so few work-items, costs more than it runs.
constexpr std::uint64_t kFewestStepsInReplay = 16;
constexpr double kMostItemsInShortLaunch = 1 << 16;

class Scheduler {
 public:
  Scheduler(const JobSpec& job, const Scope& scope) : job_(job), scope_(scope) {}

  Schedule run() && {
    count_steps(job_.steps);
    open_section(schedule_.run);
    add_steps(job_.steps, schedule_.run);
    locate_buffers();
    return std::move(schedule_);
  }

 private:
  // How many steps one pass makes.
  std::uint64_t count_steps(const std::vector<StepSpec>& steps) {
    std::uint64_t total = 0;
    for (const StepSpec& step : steps) {
      std::uint64_t count = 1;
      std::uint64_t each = 1;
      if (const auto* repeat = std::get_if<RepeatSpec>(&step.what)) {
        count = repeat->count.size(scope_);
        each = steps_in_body_[repeat] = count_steps(repeat->steps);
      }
      if (each != 0 && count > (kMaxSteps - total) / each) {
        step.node.fail(fmt::format(
            "the job passes the limit of {} steps in a run, with repeats counted", kMaxSteps));
      }
      total += count * each;
    }
    return total;
  }

  void add_steps(const std::vector<StepSpec>& steps, Loop& loop) {
    for (const StepSpec& step : steps) {
      if (const auto* repeat = std::get_if<RepeatSpec>(&step.what)) {
        add_repeat(*repeat, loop);
        continue;
      }
      if (loop.body.empty() || std::holds_alternative<Loop>(loop.body.back())) open_section(loop);
      schedule_.sections.back().push_back(&step);
    }
  }

  void add_repeat(const RepeatSpec& repeat, Loop& loop) {
    const std::uint64_t count = repeat.count.size(scope_);
    const std::uint64_t each = steps_in_body_.at(&repeat);
    if (count == 0 || each == 0) return skip(repeat);
    const std::uint64_t copies = copies_of_body(repeat, count, each);
    const auto unroll = [&](std::uint64_t times, Loop& into) {
      for (std::uint64_t i = 0; i < times; ++i) add_steps(repeat.steps, into);
    };
    if (copies == count) return unroll(count, loop);
    Loop inner{count / copies};
    unroll(copies, inner);
    loop.body.emplace_back(std::move(inner));
    unroll(count % copies, loop);
  }

  // Passes that are left over share the body's buffers, which then cannot be temporaries. So it
  // divides `count`, unless the body is one step and has no use for any, or replays would be tiny.
  std::uint64_t copies_of_body(const RepeatSpec& repeat, std::uint64_t count, std::uint64_t each) {
    const std::uint64_t most = std::min(count, std::min(kMaxUnrolledSteps, budget_) / each);
    if (most <= 1) return 1;
    std::uint64_t copies = most;
    while (each > 1 && count % copies != 0) --copies;
    if (copies * each < kFewestStepsInReplay && are_short_launches(repeat.steps)) copies = most;
    budget_ -= std::min(budget_, (copies - 1 + count % copies) * each);
    return copies;
  }

  bool are_short_launches(const std::vector<StepSpec>& steps) const {
    return std::ranges::all_of(steps, [this](const StepSpec& step) {
      const auto* launch = std::get_if<LaunchSpec>(&step.what);
      if (launch == nullptr) return false;
      double items = 1;
      for (const Expression& size : launch->global) items *= static_cast<double>(size.size(scope_));
      return items <= kMostItemsInShortLaunch;
    });
  }

  void skip(const RepeatSpec& repeat) {
    if (!skipped_.insert(&repeat).second) return;
    for (const StepSpec& step : repeat.steps) {
      if (const auto* inner = std::get_if<RepeatSpec>(&step.what)) {
        skip(*inner);
      } else {
        schedule_.skipped.push_back(&step);
      }
    }
  }

  void open_section(Loop& loop) {
    loop.body.emplace_back(schedule_.sections.size());
    schedule_.sections.emplace_back();
  }

  void locate_buffers() {
    schedule_.section_of_buffer.assign(job_.buffers.size(), Schedule::kNowhere);
    for (std::size_t section = 0; section < schedule_.sections.size(); ++section) {
      for (const StepSpec* step : schedule_.sections[section]) {
        for (const std::size_t buffer : step->buffers) {
          std::size_t& place = schedule_.section_of_buffer[buffer];
          place = place == Schedule::kNowhere || place == section ? section : Schedule::kSeveral;
        }
      }
    }
  }

  const JobSpec& job_;
  const Scope& scope_;
  Schedule schedule_;
  std::map<const RepeatSpec*, std::uint64_t> steps_in_body_;
  std::set<const RepeatSpec*> skipped_;
  std::uint64_t budget_ = kUnrollingBudget;
};

}  // namespace

Schedule make_schedule(const JobSpec& job, const Scope& scope) {
  return Scheduler(job, scope).run();
}

}  // namespace gantry::jobs
