#include "execution/queue.hpp"

#include "gantry/sdk/device.hpp"

namespace gantry::cpu {

void Queue::submit(std::span<const gantry_command> commands) {
  for (const gantry_command& command : commands) sdk::dispatch(command, *this);
}

std::unique_ptr<Mark> Queue::mark(bool timed) {
  std::shared_ptr<Clock::time_point> time;
  if (timed) {
    time = std::make_shared<Clock::time_point>(Clock::now());
    if (!scheduler_.is_idle(line_)) add(TimestampTask{time});
  }
  return std::make_unique<Mark>(Mark{scheduler_, line_, scheduler_.end_of(line_), time});
}

void Queue::launch(const gantry_launch_command& command) {
  const bool is_function = static_cast<const Kernel*>(command.kernel)->function().call != nullptr;
  add(is_function ? Task{std::in_place_type<FunctionTask>, command}
                  : Task{std::in_place_type<CompiledTask>, command, scheduler_.thread_count()});
}

void Queue::copy(const gantry_copy_command& command) {
  add(MemoryTask{address_of(command.destination), command.source.size, address_of(command.source)});
}

void Queue::upload(const gantry_transfer_command& command) {
  add(MemoryTask{address_of(command.region), command.region.size,
                 static_cast<const std::byte*>(command.host)});
}

void Queue::download(const gantry_transfer_command& command) {
  add(MemoryTask{static_cast<std::byte*>(command.host), command.region.size,
                 address_of(command.region)});
}

void Queue::fill(const gantry_fill_command& command) {
  MemoryTask task{address_of(command.region), command.region.size};
  for (std::size_t i = 0; i < task.pattern.size(); ++i) {
    task.pattern[i] = std::byte{command.pattern[i % command.pattern_size]};
  }
  add(task);
}

}  // namespace gantry::cpu
