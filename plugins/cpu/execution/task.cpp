#include "execution/task.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "gantry/error.hpp"

namespace gantry::cpu {
namespace {

void make_launch_task(Task& task, const gantry_launch_command& command, const Capacity& capacity) {
  if (static_cast<const Kernel*>(command.kernel)->function().call != nullptr) {
    task.emplace<FunctionTask>(command);
  } else {
    task.emplace<CompiledTask>(command, capacity);
  }
}

MemoryTask fill_task(const gantry_fill_command& command) {
  MemoryTask task{address_of(command.region), command.region.size};
  for (std::size_t i = 0; i < task.pattern.size(); ++i) {
    task.pattern[i] = std::byte{command.pattern[i % command.pattern_size]};
  }
  return task;
}

MemoryTask memory_task(const gantry_command& command) {
  switch (command.kind) {
    case GANTRY_COMMAND_FILL: return fill_task(*command.fill);
    case GANTRY_COMMAND_COPY:
      return MemoryTask{address_of(command.copy->destination), command.copy->source.size,
                        address_of(command.copy->source)};
    case GANTRY_COMMAND_UPLOAD:
      return MemoryTask{address_of(command.transfer->region), command.transfer->region.size,
                        static_cast<const std::byte*>(command.transfer->host)};
    case GANTRY_COMMAND_DOWNLOAD:
      return MemoryTask{static_cast<std::byte*>(command.transfer->host),
                        command.transfer->region.size, address_of(command.transfer->region)};
    default:
      throw Error(GANTRY_ERROR_UNSUPPORTED, "the plugin is too old to know this kind of command");
  }
}

}  // namespace

void make_task(Task& task, const gantry_command& command, const Capacity& capacity) {
  if (command.kind == GANTRY_COMMAND_LAUNCH)
    return make_launch_task(task, *command.launch, capacity);
  task = memory_task(command);
}

void SerialTask::run(Units /*units*/, Workspace& workspace) const {
  for (const Task& task : std::span(list->tasks).subspan(first, count)) run_whole(task, workspace);
}

// Nobody knows which launch was slow, so each is suspected, and is next run and timed alone.
void SerialTask::record_nanoseconds_per_unit(float measured) const {
  if (measured < 2 * nanoseconds + kBriefNanoseconds) return;
  for (const Task& task : std::span(list->tasks).subspan(first, count)) {
    if (const auto* launch = std::get_if<CompiledTask>(&task)) {
      launch->record_nanoseconds_per_unit(measured);
    }
  }
}

void MemoryTask::run(Units units, Workspace& /*workspace*/) const {
  std::uint64_t at = units.begin * kBlock;
  const std::uint64_t end = std::min(units.end * kBlock, size);
  if (source != nullptr) {
    std::memcpy(destination + at, source + at, end - at);
    return;
  }
  const std::array bytes = pattern;  // A copy, which the stores below cannot alias.
  std::byte* const to = destination;
  for (; at + bytes.size() <= end; at += bytes.size()) std::memcpy(to + at, &bytes, bytes.size());
  std::memcpy(to + at, &bytes, end - at);
}

}  // namespace gantry::cpu
