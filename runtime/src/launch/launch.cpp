#include "launch/launch.hpp"

#include "device/device.hpp"
#include "launch/binding.hpp"
#include "launch/bounds.hpp"
#include "launch/facts.hpp"
#include "launch/range.hpp"
#include "launch/refusal.hpp"
#include "stream/command.hpp"

namespace gantry::core {
namespace {

// A kernel that cannot tell its groups apart may run in any. With work enough to fill a GPU, small
// ones leave it partly idle, and share less of each cache.
bool wants_larger_groups(const KernelCode& kernel, const gantry_range& range) {
  return (kernel.useful_facts & GANTRY_FACT_LARGE_RANGE) != 0 && range.dimensions == 1 &&
         range.global[0] >= GANTRY_LARGE_RANGE_ITEMS && !kernel.info->uses_groups &&
         kernel.info->required_local_size[0] == 0 &&
         range.local[0] < kernel.driver.info().preferred_group_size;
}

// Settles the command's local size and variant, which depend on each other: only a loaded variant
// says how large a group it can run.
void choose_variant(KernelCode& kernel, const Binding& binding, const gantry_range& range,
                    bool round_up, gantry_launch_command& command) {
  const bool is_ours_to_choose = range.local[0] == 0 || wants_larger_groups(kernel, range);
  std::uint32_t limit = kernel.group_limit.load(std::memory_order_relaxed);
  while (true) {
    command.range = range;
    if (is_ours_to_choose) choose_local_size(kernel, limit, round_up, command.range);
    check_bounds(kernel.visible, binding, command.range);
    const gantry_loaded_kernel& variant =
        kernel.variants.get(facts_of(kernel, binding, command.range));
    command.kernel = variant.handle;
    if (group_size(command.range) <= variant.max_group_size) return;
    if (!is_ours_to_choose || variant.max_group_size == 0) {
      refuse_group_size(kernel, command.range, variant.max_group_size);
    }
    kernel.group_limit = limit = variant.max_group_size;
  }
}

}  // namespace

void check_built_on(const Driver& driver, const KernelCode& kernel) {
  if (&kernel.driver == &driver) return;
  refuse_launch(*kernel.info, "it was built on {}", driver.explain_other(kernel.driver));
}

gantry_range check_launch(const KernelCode& kernel, const Binding& binding,
                          const gantry_range& range, bool round_up) {
  gantry_range checked = checked_range(kernel, range, round_up);
  if (is_empty(checked)) return checked;
  if (checked.local[0] == 0 && kernel.info->uses_groups) {
    choose_local_size(kernel, kernel.group_limit, round_up, checked);
  }
  check_bounds(kernel.visible, binding, checked);
  return checked;
}

gantry_launch_command settle_launch(KernelCode& kernel, const Binding& binding,
                                    const gantry_range& range, bool round_up) {
  gantry_launch_command command{.struct_size = sizeof command,
                                .argument_count = kernel.info->parameter_count,
                                .arguments = binding.arguments().data()};
  const LastLaunch::Key key(kernel.visible, binding, range, round_up);
  if (kernel.last_launch.recall(key, command)) return command;
  const gantry_range checked = checked_range(kernel, range, round_up);
  if (is_empty(checked)) return command;
  choose_variant(kernel, binding, checked, round_up, command);
  kernel.last_launch.remember(key, command);
  return command;
}

void launch(Stream& stream, KernelCode& kernel, const gantry_range& range, std::uint32_t flags,
            std::span<const gantry_argument> arguments) {
  check_built_on(stream.device().driver(), kernel);
  Binding binding(
      kernel, arguments,
      (flags & kLaunchUntyped) != 0 ? Binding::Types::Ignored : Binding::Types::Checked);
  const gantry_launch_command command =
      settle_launch(kernel, binding, range, (flags & GANTRY_LAUNCH_ROUND_UP) != 0);
  if (command.range.dimensions == 0 || (flags & GANTRY_LAUNCH_DRY_RUN) != 0) return;
  for (std::uint32_t i = 0; i < kernel.visible.parameter_count; ++i) stream.admit(binding.block(i));
  if (gantry_region* report = binding.bind_hidden(command.range)) {
    stream.queue().submit(command_of(command), binding.resources(), kernel.info, *report);
  } else {
    stream.queue().submit(command_of(command), binding.resources());
  }
}

}  // namespace gantry::core
