#include "operation/settled_plan.hpp"

#include <array>

#include "launch/launch.hpp"
#include "stream/command.hpp"

namespace gantry::core {
namespace {

constexpr std::size_t kMostArguments = 32;

}  // namespace

SettledPlan::SettledPlan(const Plan& plan, std::span<Buffer* const> buffers) {
  for (const Plan::Step& step : plan.steps()) {
    Launch& settled = steps_.emplace_back();
    const auto* const launch = std::get_if<Plan::Launch>(&step);
    if (launch == nullptr || launch->kernel->info->parameter_count > kMostArguments) continue;
    Scratch scratch;
    Binding binding(*launch->kernel, launch->arguments_for(buffers, scratch),
                    Binding::Types::Ignored);
    const gantry_launch_command command =
        settle_launch(*launch->kernel, binding, launch->range, /*round_up=*/false);
    if (command.range.dimensions == 0 || binding.bind_hidden(command.range) != nullptr) continue;
    settled = {store_command(command_of(command)), &launch->kernel->module};
    for (std::uint32_t i = 0; i < launch->arguments.size(); ++i) {
      const std::int32_t buffer = launch->arguments[i].buffer;
      if (buffer >= 0) settled.buffers.push_back({i, static_cast<std::uint32_t>(buffer)});
    }
  }
}

bool SettledPlan::launch(Stream& stream, std::size_t step, std::span<Buffer* const> buffers) const {
  const Launch& settled = steps_[step];
  if (settled.command == nullptr) return false;
  gantry_launch_command command = *settled.command->launch;
  std::array<gantry_launch_argument, kMostArguments> arguments;
  std::array<Resource*, kMostArguments + 1> resources;
  for (std::uint32_t i = 0; i < command.argument_count; ++i) arguments[i] = command.arguments[i];
  command.arguments = arguments.data();
  auto* resource = resources.begin();
  for (const auto [parameter, index] : settled.buffers) {
    const Buffer& buffer = *buffers[index];
    stream.admit(buffer.block());
    arguments[parameter].region = buffer.region();
    *resource++ = buffer.block();
  }
  *resource++ = settled.module;
  stream.queue().submit(command_of(command), {resources.begin(), resource});
  return true;
}

}  // namespace gantry::core
