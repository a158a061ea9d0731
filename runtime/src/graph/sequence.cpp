#include "graph/sequence.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "registry/call.hpp"

namespace gantry::core {

Sequence::Sequence(const Driver& driver, std::vector<Command> commands)
    : driver_(driver), owners_(std::move(commands)) {
  commands_.reserve(owners_.size());
  for (const Command& command : owners_) commands_.push_back(*command);
  if (driver.device().prepare == nullptr) return;
  call_plugin(driver.device().prepare, driver.handle(), commands_.data(), commands_.size(),
              &prepared_);
}

Sequence::~Sequence() {
  if (prepared_ != nullptr && driver_.may_destroy(prepared_)) driver_.device().discard(prepared_);
}

void Sequence::change(std::uint64_t replay, std::uint32_t index, Command command) {
  const std::lock_guard lock(mutex_);
  waiting_.push_back({replay, index, std::move(command)});
}

void Sequence::apply_changes(std::uint64_t replay) {
  const std::lock_guard lock(mutex_);
  for (; !waiting_.empty() && waiting_.front().replay <= replay; waiting_.pop_front()) {
    Change& change = waiting_.front();
    changed_.push_back(change.index);
    commands_[change.index] = *change.command;
    owners_[change.index] = std::move(change.command);
  }
  std::ranges::sort(changed_);
  changed_.erase(std::unique(changed_.begin(), changed_.end()), changed_.end());
}

void Sequence::submit(std::uint64_t replay, void* queue) {
  apply_changes(replay);
  if (prepared_ == nullptr) {
    changed_.clear();
    return call_plugin(driver_.queue().submit, queue, commands_.data(), commands_.size());
  }
  const gantry_replay now{sizeof now, static_cast<std::uint32_t>(commands_.size()),
                          commands_.data(), static_cast<std::uint32_t>(changed_.size()),
                          changed_.data()};
  call_plugin(driver_.device().replay, prepared_, queue, &now);
  changed_.clear();
}

}  // namespace gantry::core
