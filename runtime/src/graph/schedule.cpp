#include "graph/schedule.hpp"

#include <algorithm>
#include <utility>

namespace gantry::core {

Schedule::Schedule(Device& device, std::unique_ptr<ChosenWork> chosen)
    : chosen_(std::move(chosen)), placement_(device, chosen_->memories, chosen_->work) {
  const std::span<const Work> work = chosen_->work;
  for (std::uint32_t i = 0; i < work.size(); ++i) {
    for (const Work::Operand& operand : work[i].operands) {
      operand.argument->planned.users.push_back(i);
    }
  }
  for (std::uint32_t first = 0, end = 0; first < work.size(); first = end) {
    while (end < work.size() && work[end].is_plain(device)) ++end;
    if (end != first) {
      stages_.push_back(
          {first, std::make_unique<Segment>(device, work.subspan(first, end - first))});
    } else {
      in_step(work[first].step, [&] { work[first].check(); });
      stages_.push_back({end++, nullptr});
    }
  }
}

void Schedule::note_change(Argument& argument) {
  if (argument.planned.has_changed) return;
  changed_.push_back(&argument);
  argument.planned.has_changed = true;
}

bool Schedule::update() {
  if (changed_.empty()) return true;
  // Planning again finds a way round a failure, or meets it and reports it.
  bool holds = false;
  const auto failure = failure_of([&] {
    holds = chosen_->memories.follow(changed_) &&
            std::ranges::all_of(changed_, [this](const Argument* argument) {
              return chosen_->expansion.still_suits(*argument);
            });
    if (!holds) return;
    std::vector<std::uint32_t> users;
    for (Argument* argument : changed_) {
      users.insert(users.end(), argument->planned.users.begin(), argument->planned.users.end());
      argument->planned.has_changed = false;
    }
    std::ranges::sort(users);
    std::for_each(users.begin(), std::unique(users.begin(), users.end()),
                  [this](std::uint32_t index) { rebind(index); });
  });
  changed_.clear();
  return holds && !failure;
}

void Schedule::rebind(std::uint32_t index) {
  const Stage& stage = *std::prev(std::ranges::upper_bound(stages_, index, {}, &Stage::first));
  if (!stage.segment) return chosen_->work[index].check();
  stage.segment->rebind(index - stage.first);
}

void Schedule::queue_on(Stream& stream) {
  placement_.initialize(stream);
  for (const Stage& stage : stages_) {
    if (stage.segment) {
      stage.segment->queue_on(stream);
    } else {
      chosen_->work[stage.first].queue_on(stream);
    }
  }
}

}  // namespace gantry::core
