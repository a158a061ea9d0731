#include "graph/work.hpp"

#include <algorithm>
#include <utility>

#include "launch/binding.hpp"
#include "launch/launch.hpp"
#include "launch/range.hpp"
#include "memory/temporary.hpp"

namespace gantry::core {
namespace {

constexpr std::uint32_t kAnyAccess = GANTRY_ACCESS_READ | GANTRY_ACCESS_WRITE;

// A plan writes all of each output, and a temporary holds nothing before it is written. So a launch
// that alone writes one, and does not read it, leaves nothing of what was there.
void mark_sole_writers(std::span<Work> plan, std::span<Argument* const> buffers) {
  for (const Argument* buffer : buffers) {
    Work::Operand* writer = nullptr;
    std::size_t writers = 0;
    for (Work& work : plan) {
      for (Work::Operand& operand : work.operands) {
        if (operand.argument != buffer || (operand.access & GANTRY_ACCESS_WRITE) == 0) continue;
        writer = &operand;
        ++writers;
      }
    }
    if (writers == 1 && writer->access == GANTRY_ACCESS_WRITE) writer->is_overwritten = true;
  }
}

Work copy_or_fill(Work::Kind kind, std::uint32_t step, Argument* destination, Argument* source) {
  const std::uint32_t access = kind == Work::Kind::Copy ? GANTRY_ACCESS_READ : 0;
  return {.kind = kind,
          .step = step,
          .operands = {{destination, GANTRY_ACCESS_WRITE, true}, {source, access}}};
}

std::vector<bool> operands_to_copy(const Step& step, const Plan& plan) {
  std::vector<Buffer*> operands;
  std::vector<bool> is_copied;
  for (const Argument& operand : step.arguments) {
    operands.push_back(operand.value.buffer.get());
    is_copied.push_back(plan.needs_copy(operands, operands.size() - 1));
  }
  return is_copied;
}

Work call_work(Work work, Plan::Call& call, const Plan& plan, std::span<Argument* const> buffers) {
  // A call gets every buffer. Only if it is the whole plan is it known what it does with them.
  const std::uint32_t written =
      plan.steps().size() == 1 ? std::uint32_t{GANTRY_ACCESS_WRITE} : kAnyAccess;
  const Operation& version = plan.version();
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    const bool is_input = i >= version.factory.output_count && i < version.operand_names.size();
    work.operands.push_back({buffers[i], is_input ? std::uint32_t{GANTRY_ACCESS_READ} : written});
  }
  work.kind = Work::Kind::Call;
  work.call = &call;
  return work;
}

}  // namespace

bool Work::reports() const {
  return kind == Kind::Launch &&
         std::ranges::count(parameters_of(*kernel->info), GANTRY_HIDDEN_REPORT,
                            &gantry_parameter::hidden) != 0;
}

bool Work::is_plain(const Device& device) const {
  return kind != Kind::Call && !reports() && device.driver().trace() == nullptr &&
         std::ranges::all_of(operands, [&](const Operand& operand) {
           const Buffer* buffer = operand.argument->buffer();
           return buffer == nullptr ||
                  (&buffer->device() == &device && buffer->kind() != GANTRY_MEMORY_HOST);
         });
}

LaunchArguments Work::launch_arguments() const {
  LaunchArguments arguments(*kernel, operands.size());
  for (const Operand& operand : operands) arguments.add(*operand.argument);
  return arguments;
}

void Work::check() const {
  if (kind == Kind::Copy)
    check_copy(*operands[0].argument->buffer(), *operands[1].argument->buffer());
  if (kind != Kind::Launch) return;
  LaunchArguments arguments = launch_arguments();
  settle_launch(*kernel, Binding(*kernel, arguments.get(), Binding::Types::Ignored), range,
                round_up);
}

void Work::queue_on(Stream& stream) const {
  switch (kind) {
    case Kind::Launch:
      return launch(stream, *kernel, range,
                    kLaunchUntyped | (round_up ? std::uint32_t{GANTRY_LAUNCH_ROUND_UP} : 0),
                    launch_arguments().get());
    case Kind::Copy:
      return stream.copy(*operands[0].argument->buffer(), *operands[1].argument->buffer());
    case Kind::Fill: {
      const std::string& pattern = operands[1].argument->value.bytes;
      return stream.fill(
          *operands[0].argument->buffer(),
          {.kind = GANTRY_ARGUMENT_BYTES, .size = pattern.size(), .data = pattern.data()});
    }
    case Kind::Call: {
      std::vector<Buffer*> buffers;
      buffers.reserve(operands.size());
      for (const Operand& operand : operands) buffers.push_back(operand.argument->buffer());
      return Plan::run(stream, *call, buffers);
    }
  }
}

void Expansion::add(Device& device, std::uint32_t number, Step& step, const Plan* plan) {
  if (step.kind == Step::Kind::Operation) return add_plan(device, number, step, *plan);
  std::vector<Argument*> arguments;
  arguments.reserve(step.arguments.size());
  for (Argument& argument : step.arguments) arguments.push_back(&argument);
  if (step.kind == Step::Kind::Launch) {
    return add_launch({.kind = Work::Kind::Launch,
                       .step = number,
                       .kernel = &step.kernel->code(),
                       .range = step.range,
                       .round_up = step.round_up},
                      arguments);
  }
  if (arguments[0]->value.size() == 0) return;
  const Work::Kind kind = step.kind == Step::Kind::Copy ? Work::Kind::Copy : Work::Kind::Fill;
  work.push_back(copy_or_fill(kind, number, arguments[0], arguments[1]));
  // Another device's addresses may look like this one's.
  work.back().operands[0].is_overwritten = &arguments[0]->buffer()->device() == &device;
  work.back().check();
}

void Expansion::add_launch(Work launch, std::span<Argument* const> arguments) {
  KernelCode& kernel = *launch.kernel;
  if (is_empty(checked_range(kernel, launch.range, launch.round_up))) return;
  const bool is_portable = module_of(kernel).translation().compiler != nullptr;
  launch.operands.reserve(arguments.size());
  for (Argument* argument : arguments) {
    const std::size_t index = launch.operands.size();
    const bool is_known = is_portable && index < kernel.visible.parameter_count;
    const std::uint32_t access = is_known ? kernel.visible.parameters[index]->access : kAnyAccess;
    launch.operands.push_back({argument, argument->value.block() != nullptr ? access : 0});
  }
  work.push_back(std::move(launch));
}

Argument* Expansion::add_argument(std::uint32_t number, Value value) {
  return &added_.emplace_back(Argument{std::move(value), number});
}

// What the plan's steps name: the operands or copies of them, and then its temporaries.
std::vector<Argument*> Expansion::add_buffers(Device& device, std::uint32_t number, Step& step,
                                              const Plan& plan) {
  const std::string name = step.operation->request.name + "'s own temporary";
  const auto add_temporary = [&](std::uint64_t size) {
    return add_argument(
        number, {.buffer = Temporary::make(device, nullptr, name, GANTRY_DTYPE_NONE, size)});
  };
  const std::vector<bool> is_copied = operands_to_copy(step, plan);
  operations_.try_emplace(number, ExpandedOperation{&step, &plan, is_copied});
  std::vector<Argument*> buffers;
  buffers.reserve(step.arguments.size() + plan.temporaries().size());
  for (Argument& operand : step.arguments) {
    const bool is_copy = is_copied[buffers.size()];
    buffers.push_back(is_copy ? add_temporary(operand.value.size()) : &operand);
    if (is_copy) work.push_back(copy_or_fill(Work::Kind::Copy, number, buffers.back(), &operand));
  }
  for (const std::uint64_t size : plan.temporaries()) buffers.push_back(add_temporary(size));
  return buffers;
}

bool Expansion::still_suits(const Argument& changed) const {
  const auto found = operations_.find(changed.step);
  if (found == operations_.end()) return true;
  const auto& [step, plan, is_copied] = found->second;
  return operands_to_copy(*step, *plan) == is_copied;
}

void Expansion::add_plan(Device& device, std::uint32_t number, Step& step, const Plan& plan) {
  std::vector<Argument*> buffers = add_buffers(device, number, step, plan);
  const std::size_t first = work.size();
  std::uint32_t part = 0;
  for (const Plan::Step& planned : plan.steps()) {
    Work next{.kind = Work::Kind::Launch, .step = number, .part = part++};
    if (const auto* call = std::get_if<std::shared_ptr<Plan::Call>>(&planned)) {
      work.push_back(call_work(std::move(next), **call, plan, buffers));
      continue;
    }
    const auto& launch = std::get<Plan::Launch>(planned);
    std::vector<Argument*> arguments;
    arguments.reserve(launch.arguments.size());
    for (const auto& [buffer, size, value] : launch.arguments) {
      arguments.push_back(
          buffer >= 0 ? buffers[buffer]
          : value.empty()
              ? add_argument(number, {.kind = GANTRY_ARGUMENT_LOCAL, .local_size = size})
              : add_argument(number, Value::of_bytes(value.data(), value.size())));
    }
    next.kernel = launch.kernel;
    next.range = launch.range;
    add_launch(std::move(next), arguments);
  }
  mark_sole_writers(std::span(work).subspan(first), buffers);
}

}  // namespace gantry::core
