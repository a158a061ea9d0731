#include "graph/graph.hpp"

#include <fmt/core.h>

#include <mutex>
#include <optional>

#include "aot/transcript.hpp"
#include "api/boundary.hpp"

namespace gantry::core {
namespace {

[[noreturn]] void refuse_graph(const std::string& message) {
  throw Error(GANTRY_ERROR_INVALID_ARGUMENT, message);
}

bool is_same_value(const Value& a, const Value& b) {
  const auto offset_of = [](const Value& value) {
    return value.buffer ? value.buffer->region().offset : 0;
  };
  return a.kind == b.kind && a.kind != GANTRY_ARGUMENT_IMAGE && a.bytes == b.bytes &&
         a.size() == b.size() && a.block() == b.block() && offset_of(a) == offset_of(b);
}

// The part of `replacement` that lies as `part` does in `whole`. Null if `part` is not within it.
Ref<Buffer> counterpart(const Buffer& part, const Buffer& whole, Buffer& replacement) {
  const std::uint64_t offset = part.region().offset - whole.region().offset;
  if (offset > whole.bytes() || part.bytes() > whole.bytes() - offset) return {};
  if (part.bytes() == whole.bytes() && part.dtype() == whole.dtype()) return Ref(replacement);
  return Ref<Buffer>::make(replacement, GANTRY_DTYPE_NONE, offset, part.bytes())
      ->reinterpret(part.dtype());
}

}  // namespace

Graph::Graph(Device& device, std::uint32_t flags, Transcript* transcript)
    : device_(device),
      transcript_(transcript != nullptr ? Ref<Object>(*transcript) : Ref<Object>()),
      policy_(device, (flags & GANTRY_GRAPH_NO_FUSION) == 0, transcript) {
  if ((flags & ~std::uint32_t{GANTRY_GRAPH_NO_FUSION}) != 0)
    refuse_graph("the graph has an unknown flag");
}

Ref<Buffer> Graph::add_temporary(std::string name, gantry_dtype dtype, std::uint64_t count,
                                 const gantry_argument* initial) {
  Ref<Buffer> buffer = Temporary::make(*device_, identity_, std::move(name), dtype, count);
  if (initial == nullptr) return buffer;
  const gantry_fill_command fill = checked_fill(*device_, *buffer, *initial);
  if (Temporary* temporary = Temporary::of(buffer->block())) temporary->initial = fill;
  return buffer;
}

void Graph::check_owned(const Value& value) const {
  const Temporary* temporary = Temporary::of(value.block());
  if (temporary != nullptr && temporary->owner != identity_) refuse_temporary(*temporary);
}

void Graph::add(Step step) {
  for (const Argument& argument : step.arguments) check_owned(argument.value);
  const std::lock_guard lock(mutex_);
  if (steps_.size() == kMostSteps) {
    throw Error(GANTRY_ERROR_UNSUPPORTED,
                fmt::format("a graph has at most {} steps; replay a shorter one several times",
                            kMostSteps));
  }
  drop_schedule();
  decltype(by_block_) added;  // So that nothing can fail once the step is in.
  for (Argument& argument : step.arguments) {
    argument.step = static_cast<std::uint32_t>(steps_.size());
    added.emplace(argument.value.block(), &argument);
  }
  steps_.push_back(std::move(step));
  by_block_.merge(added);
}

std::size_t Graph::step_count() const {
  const std::lock_guard lock(mutex_);
  return steps_.size();
}

void Graph::clear() {
  std::optional<std::deque<Step>> dropped;
  attempt([&] { dropped.emplace(); });  // Even an empty one takes memory.
  const std::lock_guard lock(mutex_);
  drop_schedule();
  by_block_.clear();
  if (dropped) dropped->swap(steps_);
  steps_.clear();
}

Value Graph::checked_value(const Argument& argument, const gantry_argument& given) const {
  Value value;
  in_step(argument.step, [&] {
    const Step& step = steps_[argument.step];
    value = step.checked_value(*device_, &argument - step.arguments.data(), given);
    check_owned(value);
  });
  return value;
}

// Leaves the old value in `value`.
void Graph::exchange(Argument& argument, Value& value) {
  if (schedule_ && !is_same_value(argument.value, value)) {
    const bool is_relied_on = argument.planned.is_relied_on && !argument.value.buffer;
    if (is_relied_on || !argument.value.has_shape_of(value)) {
      drop_schedule();
    } else {
      schedule_->note_change(argument);
    }
  }
  if (argument.value.block() != value.block()) {
    auto entry = by_block_.extract({argument.value.block(), &argument});
    entry.value().first = value.block();
    by_block_.insert(std::move(entry));
  }
  std::swap(argument.value, value);
  argument.varies = !argument.value.bytes.empty();
}

Step& Graph::step_at(std::size_t step) {
  if (step < steps_.size()) return steps_[step];
  refuse_graph(
      fmt::format("the graph has no step {}: it has {}, numbered from 0", step, steps_.size()));
}

Argument& Graph::argument_at(std::size_t step, std::size_t index) {
  std::vector<Argument>& arguments = step_at(step).arguments;
  if (index < arguments.size()) return arguments[index];
  refuse_graph(fmt::format("step {} of the graph has no argument {}: it has {}, numbered from 0",
                           step, index, arguments.size()));
}

void Graph::name_step(std::size_t step, std::string_view name,
                      std::span<const char* const> buffer_names) {
  const std::lock_guard lock(mutex_);
  drop_schedule();
  step_at(step).name = name;
  for (std::size_t i = 0; i < buffer_names.size(); ++i) {
    argument_at(step, i).name = required_text(buffer_names[i], "a buffer's name");
  }
}

void Graph::set_argument(std::size_t step, std::size_t index, const gantry_argument& given) {
  Value value;
  const std::lock_guard lock(mutex_);
  Argument& argument = argument_at(step, index);
  value = checked_value(argument, given);
  exchange(argument, value);
}

void Graph::replace(const Buffer& buffer, Buffer& replacement) {
  if (buffer.dtype() != replacement.dtype() || buffer.count() != replacement.count()) {
    refuse_graph(fmt::format("a buffer with {} of {} cannot replace one with {} of {}",
                             replacement.count(), name_of(replacement.dtype()), buffer.count(),
                             name_of(buffer.dtype())));
  }
  if (buffer.block() == nullptr) return;
  std::vector<std::pair<Argument*, Value>> changes;  // All are checked before any is made.
  const std::lock_guard lock(mutex_);
  for (auto entry = by_block_.lower_bound({buffer.block(), nullptr});
       entry != by_block_.end() && entry->first == buffer.block(); ++entry) {
    const Value& old = entry->second->value;
    const Ref<Buffer> part = counterpart(*old.buffer, buffer, replacement);
    if (!part) continue;
    gantry_image image = old.image;
    image.buffer = part.get();
    const gantry_argument given = old.kind == GANTRY_ARGUMENT_IMAGE
                                      ? gantry_argument{.kind = old.kind, .image = &image}
                                      : gantry_argument{.kind = old.kind, .buffer = part.get()};
    changes.emplace_back(entry->second, checked_value(*entry->second, given));
  }
  for (auto& [argument, value] : changes) exchange(*argument, value);
}

void Graph::drop_schedule() {
  if (!schedule_) return;
  schedule_.reset();
  forget_plan(steps_);
}

Schedule& Graph::schedule() {
  const Queue::Obstruction obstruction;
  device_->driver().check_usable();
  if (schedule_ && !schedule_->update()) drop_schedule();
  if (schedule_) return *schedule_;
  try {
    schedule_ = std::make_unique<Schedule>(*device_, choose_work(*device_, policy_, steps_));
  } catch (const StepError& error) {
    forget_plan(steps_);
    const std::string& name = steps_[error.step].name;
    if (name.empty()) throw;
    throw Error(error.status(), fmt::format("{}: {}", name, error.cause.what()));
  } catch (...) {
    forget_plan(steps_);
    throw;
  }
  earlier_modules_ = std::exchange(fused_modules_, schedule_->chosen().fused_modules);
  return *schedule_;
}

void Graph::prepare() {
  const std::lock_guard lock(mutex_);
  schedule();
}

gantry_graph_summary Graph::summarize() {
  const std::lock_guard lock(mutex_);
  const Schedule& ready = schedule();
  return {sizeof(gantry_graph_summary), ready.chosen().work.size(), ready.temporary_bytes(),
          ready.chosen().explanation.c_str()};
}

// A stream that is far behind is waited for outside the lock, which its callbacks may want.
void Graph::replay(Stream& stream) {
  if (&stream.device() != device_.get()) {
    refuse_graph("the graph is on " + stream.device().driver().explain_other(device_->driver()));
  }
  Queue& queue = stream.queue();
  std::unique_lock lock(mutex_);
  Schedule& ready = schedule();
  {
    const Queue::Obstruction obstruction;
    const Queue::Burst burst(queue, last_replay_);
    ready.queue_on(stream);
  }
  const Serial last = last_replay_.serial;
  lock.unlock();
  queue.await_backlog(last);
}

}  // namespace gantry::core
