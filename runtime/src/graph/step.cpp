#include "graph/step.hpp"

#include <fmt/core.h>

#include <utility>

#include "launch/binding.hpp"
#include "launch/launch.hpp"
#include "launch/number.hpp"

namespace gantry::core {
namespace {

Value bound_value(const gantry_argument& given, const gantry_launch_argument& bound) {
  Value value;
  gantry_buffer* buffer = nullptr;
  if (bound.value != nullptr) value = Value::of_bytes(bound.value, bound.region.size);
  switch (given.kind) {
    case GANTRY_ARGUMENT_BUFFER: buffer = given.buffer; break;
    case GANTRY_ARGUMENT_IMAGE: buffer = (value.image = *given.image).buffer; break;
    case GANTRY_ARGUMENT_LOCAL: value.local_size = given.size; break;
    case GANTRY_ARGUMENT_SAMPLER: value.sampler = *given.sampler; break;
    default: return value;
  }
  value.kind = given.kind;
  if (buffer != nullptr) value.buffer = Ref(static_cast<Buffer&>(*buffer));
  return value;
}

Value checked_launch_value(const Step& step, std::size_t index, const gantry_argument& given) {
  KernelCode& kernel = step.kernel->code();
  LaunchArguments arguments(kernel, step.arguments.size());
  for (const Argument& argument : step.arguments) arguments.add(argument);
  arguments.get()[index] = given;
  const Binding binding(kernel, arguments.get());
  check_launch(kernel, binding, step.range, step.round_up);
  return bound_value(given, binding.arguments()[index]);
}

Value pattern_for(Device& device, const Buffer& buffer, const gantry_argument& value) {
  const gantry_fill_command fill = checked_fill(device, buffer, value);
  return Value::of_bytes(fill.pattern, fill.pattern_size);
}

Buffer& buffer_in(const gantry_argument& given) {
  if (given.kind == GANTRY_ARGUMENT_BUFFER && given.buffer != nullptr) {
    return static_cast<Buffer&>(*given.buffer);
  }
  throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
              fmt::format("it takes a buffer, but got {}", describe_argument(given)));
}

void check_kept(bool is_kept, const Buffer& old, const Buffer& buffer, const char* what) {
  if (is_kept) return;
  throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
              fmt::format("{}: it was {} of {}, but got {} of {}", what, old.count(),
                          name_of(old.dtype()), buffer.count(), name_of(buffer.dtype())));
}

}  // namespace

bool Value::has_shape_of(const Value& other) const {
  if (kind != other.kind || size() != other.size()) return false;
  const Block* own = block();
  const Block* theirs = other.block();
  if (own == nullptr || theirs == nullptr) return own == theirs;
  return !own->is_temporary && !theirs->is_temporary &&
         &buffer->device() == &other.buffer->device() &&
         (own->kind == GANTRY_MEMORY_HOST) == (theirs->kind == GANTRY_MEMORY_HOST);
}

LaunchArguments::LaunchArguments(const KernelCode& kernel, std::size_t count) : kernel_(kernel) {
  arguments_.reserve(count);
}

// A fused kernel may take an image as a plain buffer, and a sampler as its flags.
void LaunchArguments::add(const Argument& argument) {
  const Value& value = argument.value;
  const std::size_t index = arguments_.size();
  const bool is_opaque = index < kernel_.visible.parameter_count &&
                         kernel_.visible.parameters[index]->opaque != GANTRY_OPAQUE_NONE;
  gantry_argument given{.kind = GANTRY_ARGUMENT_BUFFER, .buffer = argument.buffer()};
  if (value.kind == GANTRY_ARGUMENT_IMAGE && is_opaque) {
    images_.reserve(arguments_.capacity());
    images_.emplace_back(value.image).buffer = argument.buffer();
    given = {.kind = value.kind, .image = &images_.back()};
  } else if (value.kind == GANTRY_ARGUMENT_SAMPLER && is_opaque) {
    given = {.kind = value.kind, .sampler = &value.sampler};
  } else if (value.kind == GANTRY_ARGUMENT_LOCAL) {
    given = {.kind = value.kind, .size = value.local_size};
  } else if (!value.bytes.empty()) {
    given = {.kind = GANTRY_ARGUMENT_BYTES, .size = value.size(), .data = value.bytes.data()};
  }
  arguments_.push_back(given);
}

Step Step::launch(Device& device, Kernel& kernel, const gantry_range& range, bool round_up,
                  std::span<const gantry_argument> given) {
  check_built_on(device.driver(), kernel.code());
  const Binding binding(kernel.code(), given);
  check_launch(kernel.code(), binding, range, round_up);
  Step step{.kind = Kind::Launch, .kernel = Ref(kernel), .range = range, .round_up = round_up};
  step.arguments.reserve(given.size());
  for (std::size_t i = 0; i < given.size(); ++i) {
    step.arguments.push_back({bound_value(given[i], binding.arguments()[i])});
  }
  return step;
}

Step Step::run(PlanCache& plans, std::string_view name, std::span<const gantry_array> operands,
               std::span<const gantry_operation_setting> settings, bool may_fuse) {
  check_operands(plans.device(), name, operands);
  Step step{.kind = Kind::Operation,
            .operation = std::make_unique<Operation>(OperationRequest(name, operands, settings))};
  auto& [request, fusable, usual] = *step.operation;
  if (may_fuse) fusable = plans.find_fusable(request);
  if (!fusable) usual = plans.find(request);
  for (const gantry_array& operand : operands) {
    step.arguments.push_back({Value::of_buffer(static_cast<Buffer&>(*operand.buffer))});
  }
  return step;
}

Step Step::copy(Buffer& destination, Buffer& source) {
  check_copy(destination, source);
  return {.kind = Kind::Copy,
          .arguments = {{Value::of_buffer(destination)}, {Value::of_buffer(source)}}};
}

Step Step::fill(Device& device, Buffer& buffer, const gantry_argument& value) {
  return {.kind = Kind::Fill,
          .arguments = {{Value::of_buffer(buffer)}, {pattern_for(device, buffer, value)}}};
}

Value Step::checked_value(Device& device, std::size_t index, const gantry_argument& given) const {
  if (kind == Kind::Launch) return checked_launch_value(*this, index, given);
  if (kind == Kind::Fill && index == 1) return pattern_for(device, *arguments[0].buffer(), given);
  const Buffer& old = *arguments[index].buffer();
  Buffer& buffer = buffer_in(given);
  if (kind == Kind::Copy) {
    const Buffer& other = *arguments[1 - index].buffer();
    buffer.check_matches(other.bytes(), other.dtype(), "the copy's other end");
  } else if (kind == Kind::Fill) {
    check_kept(buffer.dtype() == old.dtype(), old, buffer, "a fill keeps its dtype");
    const std::string& pattern = arguments[1].value.bytes;
    checked_fill(device, buffer,
                 {.kind = GANTRY_ARGUMENT_BYTES, .size = pattern.size(), .data = pattern.data()});
  } else {
    check_kept(buffer.dtype() == old.dtype() && buffer.count() == old.count(), old, buffer,
               "an operand keeps its dtype and count");
    check_operand(device, {&buffer, nullptr, 0});
  }
  return Value::of_buffer(buffer);
}

}  // namespace gantry::core
