#include "stream/command.hpp"

#include <cstddef>
#include <vector>

namespace gantry::core {
namespace {

struct StoredCommand {
  gantry_command command;
  union {
    gantry_launch_command launch;
    gantry_copy_command copy;
    gantry_transfer_command transfer;
    gantry_fill_command fill;
  };
  std::vector<gantry_launch_argument> arguments;
  std::vector<std::vector<std::byte>> values;

  void store(const gantry_launch_command& original) {
    arguments.assign(original.arguments, original.arguments + original.argument_count);
    for (gantry_launch_argument& argument : arguments) {
      if (argument.value == nullptr) continue;
      const auto* bytes = static_cast<const std::byte*>(argument.value);
      argument.value = values.emplace_back(bytes, bytes + argument.region.size).data();
    }
    launch = original;
    launch.arguments = arguments.data();
    command = command_of(launch);
  }
};

}  // namespace

std::shared_ptr<const gantry_command> store_command(const gantry_command& command) {
  const auto stored = std::make_shared<StoredCommand>();
  switch (command.kind) {
    case GANTRY_COMMAND_LAUNCH: stored->store(*command.launch); break;
    case GANTRY_COMMAND_COPY: stored->command = command_of(stored->copy = *command.copy); break;
    case GANTRY_COMMAND_FILL: stored->command = command_of(stored->fill = *command.fill); break;
    case GANTRY_COMMAND_UPLOAD:
    case GANTRY_COMMAND_DOWNLOAD:
      stored->command = command_of(command.kind, stored->transfer = *command.transfer);
      break;
  }
  return {stored, &stored->command};
}

}  // namespace gantry::core
