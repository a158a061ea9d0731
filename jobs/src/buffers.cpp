#include "buffers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "context.hpp"
#include "files/array_file.hpp"

namespace gantry::jobs {
namespace {

template <typename Action>
decltype(auto) in_buffer(const BufferSpec& spec, const Action& action) {
  return with_context([&] { return spec.context(); }, action);
}

std::vector<std::byte> encode(const Literal& literal, gantry_dtype dtype, const Scope& scope) {
  const gantry_dtype component = scalar_of(dtype);
  const std::size_t step = size_of(literal.has_imaginary_parts ? component : dtype);
  std::vector<std::byte> bytes(literal.numbers.size() * step);
  for (std::size_t i = 0; i < literal.numbers.size(); ++i) {
    literal.numbers[i].store(scope, component, &bytes[i * step]);
  }
  return bytes;
}

}  // namespace

BufferSet::BufferSet(const JobSpec& job, const std::map<std::string, std::string>& inputs)
    : job_(job), slots_(job.buffers.size()) {
  for (const auto& input : inputs) slots_[job.buffer_index(input.first)].input = input.second;
}

std::vector<Buffer> BufferSet::match(const Device& device,
                                     const std::vector<Binding>& bindings) const {
  std::vector<Buffer> bound(slots_.size());
  for (const auto& [name, buffer] : bindings) {
    const std::size_t index = job_.buffer_index(name);
    const auto refuse = [&](std::string_view cause) {
      throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                  fmt::format("{}: {}", job_.buffers[index].context(), cause));
    };
    if (bound[index]) refuse("it is bound twice");
    if (!buffer) refuse("the bound buffer is null");
    if (buffer.device() != device) refuse("the bound buffer belongs to another device");
    bound[index] = buffer;
  }
  return bound;
}

Evidence BufferSet::evidence_for(std::size_t index, const Buffer& bound) {
  const BufferSpec& spec = job_.buffers[index];
  Slot& slot = slots_[index];
  if (!bound && !slot.unbound_evidence) {
    slot.unbound_evidence = slot.input ? file_evidence(*slot.input) : own_evidence(spec);
  }
  Evidence evidence = bound ? bound_evidence(spec, bound) : *slot.unbound_evidence;
  if (bound || slot.input) {
    if (!slot.replaced) slot.replaced = replaced_layout(spec);
    evidence.replaced = slot.replaced;
  }
  return evidence;
}

bool BufferSet::numbers_change(std::size_t index, const Scope& scope) const {
  const BufferSpec& spec = job_.buffers[index];
  const std::optional<Literal>& literal = spec.values ? spec.values : spec.fill;
  return literal && !slots_[index].input &&
         std::ranges::any_of(literal->numbers, [&](const Expression& number) {
           return number.differs_between(scope_, scope);
         });
}

void BufferSet::arrange(const Device& device, const std::vector<Binding>& bindings, Scope& scope) {
  const std::vector<Buffer> bound = match(device, bindings);
  std::vector<Evidence> evidence;
  evidence.reserve(slots_.size());
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    evidence.push_back(in_buffer(job_.buffers[i], [&] { return evidence_for(i, bound[i]); }));
  }
  layouts_ = resolve_layouts(job_.buffers, evidence, scope);

  for (std::size_t i = 0; i < slots_.size(); ++i) {
    Slot& slot = slots_[i];
    slot.current = {};
    if (slot.own &&
        (!slot.is_initialized || slot.own_layout != layouts_[i] || numbers_change(i, scope))) {
      slot.own = {};
    }
  }
  scope_ = scope;

  for (std::size_t i = 0; i < slots_.size(); ++i) {
    Slot& slot = slots_[i];
    const ArrayLayout& layout = layouts_[i];
    slot.is_bound = static_cast<bool>(bound[i]);
    in_buffer(job_.buffers[i], [&] {
      if (!slot.is_bound && !slot.own) {
        slot.own = device.allocate(layout.dtype, layout.byte_size() / size_of(layout.dtype));
        slot.own_layout = layout;
        slot.is_initialized = false;
      }
      slot.current = slot.is_bound ? bound[i].reinterpret(layout.dtype) : slot.own;
    });
  }
}

void BufferSet::initialize(std::size_t index, const Stream& stream) const {
  const BufferSpec& spec = job_.buffers[index];
  const Slot& slot = slots_[index];
  const ArrayLayout& layout = slot.own_layout;
  if (const std::optional<std::string>& file = slot.input ? slot.input : spec.file) {
    in_buffer(spec, [&] { slot.own.write(load_array_as(*file, layout).bytes()); });
  } else if (spec.values) {
    slot.own.write(encode(*spec.values, layout.dtype, scope_));
  } else if (spec.fill) {
    stream.fill(slot.own, Bytes{encode(*spec.fill, layout.dtype, scope_)});
  } else {
    stream.fill(slot.own, Bytes{std::vector<std::byte>(size_of(layout.dtype))});
  }
}

void BufferSet::initialize(const Stream& stream) {
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    if (slots_[i].is_bound || slots_[i].is_initialized) continue;
    initialize(i, stream);
    slots_[i].is_initialized = true;
  }
}

void BufferSet::clear() {
  for (Slot& slot : slots_) slot = Slot{slot.input};
}

}  // namespace gantry::jobs
