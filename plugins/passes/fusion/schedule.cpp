#include "fusion/schedule.hpp"

#include <fmt/format.h>

#include <ranges>
#include <utility>

#include "fusion/reader.hpp"

namespace gantry::fusion {

bool overwrites(const Step& step, const Region& region, Reliance& reliance) {
  for (const Argument& argument : step.arguments) {
    if (argument.region.overlaps(region) && argument.coverage.bytes.contains(region.bytes)) {
      reliance.insert(argument.coverage_reliance.begin(), argument.coverage_reliance.end());
      return true;
    }
  }
  return false;
}

Schedule::Schedule(const gantry_fusion_request& request)
    : request_(request),
      machine_(request.device_kind),
      steps_(request.step_count),
      users_(request.memory_count) {
  StepReader reader;
  for (std::uint32_t i = 0; i < request.step_count; ++i) put(i, reader.read(*request.steps[i], i));
}

void Schedule::put(Slot slot, Step step) {
  for (const Argument& argument : steps_[slot].arguments) {
    if (argument.region.memory < 0) continue;
    users_[argument.region.memory].all.erase(slot);
    users_[argument.region.memory].writers.erase(slot);
  }
  steps_[slot] = std::move(step);
  for (const Argument& argument : steps_[slot].arguments) {
    if (argument.region.memory < 0) continue;
    users_[argument.region.memory].all.insert(slot);
    if (argument.writes()) users_[argument.region.memory].writers.insert(slot);
  }
}

std::string Schedule::name_of(const Region& region) const {
  const std::string_view name = memory_of(region).name;
  return name.empty() ? "a buffer" : fmt::format("'{}'", name);
}

std::string Schedule::name_of(const Step& step) const {
  if (step.originals.size() <= 3) return full_name_of(step);
  return fmt::format("{} + ... + {}", request_.steps[step.originals.front()]->name,
                     request_.steps[step.originals.back()]->name);
}

std::string Schedule::full_name_of(const Step& step) const {
  std::vector<std::string_view> names;
  names.reserve(step.originals.size());
  for (const std::uint32_t original : step.originals)
    names.emplace_back(request_.steps[original]->name);
  return fmt::format("{}", fmt::join(names, " + "));
}

Schedule::Writer Schedule::last_writer(const Region& region, Slot before) const {
  const std::set<Slot>& writers = users_[region.memory].writers;
  auto writer = writers.lower_bound(before);
  for (int tries = 0; writer != writers.begin(); ++tries) {
    if (tries == kLongestSearch) return {.is_sure = false};
    if (steps_[*--writer].writes(region)) return {.slot = *writer};
  }
  return {};
}

bool Schedule::is_touched_between(const std::set<Slot>& users, const Region& region, Slot first,
                                  Slot last, bool counts_reads) const {
  int tries = 0;
  for (auto user = users.upper_bound(first); user != users.end() && *user < last; ++user) {
    const Step& step = steps_[*user];
    if (++tries > kLongestSearch || step.writes(region) || (counts_reads && step.reads(region))) {
      return true;
    }
  }
  return false;
}

bool Schedule::is_written_between(const Region& region, Slot first, Slot last) const {
  return is_touched_between(users_[region.memory].writers, region, first, last, false);
}

bool Schedule::can_move(Slot from, Slot to) const {
  const Slot first = std::min(from, to);
  const Slot last = std::max(from, to);
  return std::ranges::none_of(steps_[from].arguments, [&](const Argument& argument) {
    const Region& region = argument.region;
    if (region.memory < 0) return false;
    return argument.writes()
               ? is_touched_between(users_[region.memory].all, region, first, last, true)
               : is_written_between(region, first, last);
  });
}

std::optional<Slot> Schedule::meeting_place(Slot first, Slot second) const {
  if (can_move(first, second)) return second;
  return can_move(second, first) ? std::optional(first) : std::nullopt;
}

std::optional<std::vector<Slot>> Schedule::readers_of(const Region& region, Slot slot,
                                                      Reliance& reliance) const {
  const std::set<Slot>& users = users_[region.memory].all;
  std::vector<Slot> readers;
  bool has_newer = false;
  int tries = 0;
  for (auto user = users.upper_bound(slot); user != users.end(); ++user) {
    const Step& step = steps_[*user];
    if (++tries > kLongestSearch || (has_newer && step.reads(region))) return std::nullopt;
    if (step.reads(region)) readers.push_back(*user);
    if (overwrites(step, region, reliance)) return readers;
    has_newer = has_newer || step.writes(region);
  }
  const gantry_lifetime lifetime = memory_of(region).lifetime;
  if (lifetime == GANTRY_LIFETIME_OUTSIDE) return std::nullopt;
  if (lifetime == GANTRY_LIFETIME_REPLAY) return readers;
  // The next replay may see it.
  for (auto user = users.begin(); user != users.end() && *user < slot; ++user) {
    if (++tries > kLongestSearch || steps_[*user].reads(region)) return std::nullopt;
    if (overwrites(steps_[*user], region, reliance)) break;
  }
  return readers;
}

bool Schedule::is_written_before_read(std::int32_t memory, Reliance& reliance) const {
  ByteSet written;
  Reliance needed;
  for (const Slot user : users_[memory].all) {
    const auto is_here = [&](const Argument& argument) { return argument.region.memory == memory; };
    for (const Argument& argument : steps_[user].arguments | std::views::filter(is_here)) {
      if (argument.reads() && !written.contains(argument.region.bytes)) return false;
    }
    for (const Argument& argument : steps_[user].arguments | std::views::filter(is_here)) {
      if (written.contains(argument.region.bytes)) continue;
      written.add(argument.coverage.bytes);
      needed.insert(argument.coverage_reliance.begin(), argument.coverage_reliance.end());
    }
  }
  reliance.merge(needed);
  return true;
}

}  // namespace gantry::fusion
