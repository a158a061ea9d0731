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

// Only a graph's own steps reach its temporaries.
void copy_through(const Graph& graph, const Stream& stream, const Buffer& to, const Buffer& from) {
  graph.clear();
  // A graph keeps what is written to a temporary only if a replay reads what the one before left.
  if (to.size() != 0) graph.copy(graph.device().allocate(to.dtype(), 1), to.view(0, 1));
  stream.replay(graph.copy(to, from));
  graph.clear();
}

}  // namespace

std::vector<std::byte> initial_element(const BufferSpec& spec, gantry_dtype dtype,
                                       const Scope& scope) {
  return spec.fill ? encode(*spec.fill, dtype, scope) : std::vector<std::byte>(size_of(dtype));
}

Buffer make_buffer(const Device& device, const Graph& home, const BufferSpec& spec,
                   const ArrayLayout& layout) {
  return in_buffer(spec, [&] {
    return home ? home.temporary(layout.dtype, element_count(layout), spec.name)
                : device.allocate(layout.dtype, element_count(layout));
  });
}

BufferSet::BufferSet(const JobSpec& job, const JobOptions& options)
    : job_(job), slots_(job.buffers.size()) {
  for (const auto& [name, path] : options.inputs) slots_[job.buffer_index(name)].input = path;
  for (const std::string& name : options.keep) slots_[job.buffer_index(name)].is_kept = true;
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    slots_[i].is_kept |= job.buffers[i].bundled && !job.buffers[i].bundled->is_private;
  }
}

const std::optional<std::string>& BufferSet::file(std::size_t index) const {
  return slots_[index].input ? slots_[index].input : job_.buffers[index].file;
}

void BufferSet::match(const Device& device, const std::vector<Binding>& bindings) {
  for (Slot& slot : slots_) slot.bound = {};
  for (const auto& [name, buffer, shape] : bindings) {
    const std::size_t index = job_.buffer_index(name);
    const auto refuse = [&](std::string_view cause) {
      throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                  fmt::format("{}: {}", job_.buffers[index].context(), cause));
    };
    if (slots_[index].bound) refuse("it is bound twice");
    if (!buffer) refuse("the bound buffer is null");
    if (buffer.device() != device) refuse("the bound buffer belongs to another device");
    slots_[index].bound = buffer;
    slots_[index].bound_shape = shape;
  }
}

Evidence BufferSet::evidence_for(std::size_t index, const RowSource* source) {
  const BufferSpec& spec = job_.buffers[index];
  Slot& slot = slots_[index];
  Evidence evidence;
  if (source) {
    evidence = {"the source", source->layout.dtype, source->layout.shape};
  } else if (slot.bound) {
    evidence = bound_evidence(spec, slot.bound);
    if (!slot.bound_shape.empty()) evidence.shape = slot.bound_shape;
  } else {
    if (!slot.unbound_evidence) {
      slot.unbound_evidence = slot.input ? file_evidence(spec, *slot.input) : own_evidence(spec);
    }
    evidence = *slot.unbound_evidence;
  }
  if (source || slot.bound || slot.input) {
    if (!slot.replaced) slot.replaced = replaced_layout(spec);
    evidence.replaced = *slot.replaced;
  }
  return evidence;
}

bool BufferSet::numbers_change(std::size_t index, const Scope& scope) const {
  const BufferSpec& spec = job_.buffers[index];
  const std::optional<Literal>& literal = spec.values ? spec.values : spec.fill;
  return literal && !slots_[index].input &&
         std::ranges::any_of(literal->numbers, [&](const Expression& number) {
           return number.differs_between(frame_.scope, scope);
         });
}

void BufferSet::arrange(const Device& device, Scope params, const std::vector<Binding>& bindings,
                        const std::map<std::string, RowSource>& sources) {
  match(device, bindings);
  std::vector<Evidence> evidence;
  evidence.reserve(slots_.size());
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const auto found = sources.find(job_.buffers[i].name);
    const RowSource* source = found == sources.end() ? nullptr : &found->second;
    evidence.push_back(in_buffer(job_.buffers[i], [&] { return evidence_for(i, source); }));
  }
  Frame next{.scope = std::move(params), .buffers = std::vector<Buffer>(slots_.size())};
  next.layouts = resolve_layouts(job_.buffers, evidence, next.scope);

  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const BufferSpec& spec = job_.buffers[i];
    Slot& slot = slots_[i];
    if (slot.own && (slot.own_layout != next.layouts[i] || numbers_change(i, next.scope))) {
      slot.own = {};
      slot.home = {};
    }
    next.is_private.push_back(!slot.bound && !slot.is_kept && !file(i) && !spec.values &&
                              !spec.is_output);
  }
  frame_ = std::move(next);
}

void BufferSet::make(std::size_t index, const Device& device, const Graph& home) {
  const BufferSpec& spec = job_.buffers[index];
  const ArrayLayout& layout = frame_.layouts[index];
  Slot& slot = slots_[index];
  if (home) {
    const std::vector<std::byte> element = initial_element(spec, layout.dtype, frame_.scope);
    slot.own = in_buffer(spec, [&] {
      return home.temporary(layout.dtype, element_count(layout), spec.name, Bytes{element});
    });
  } else {
    slot.own = make_buffer(device, home, spec, layout);
  }
  slot.home = home;
  slot.own_layout = layout;
  slot.is_initialized = static_cast<bool>(home);
}

void BufferSet::move(std::size_t index, const Stream& stream, const Graph& home) {
  Slot& slot = slots_[index];
  const Slot before = slot;
  try {
    make(index, stream.device(), home);
    copy_through(home ? home : before.home, stream, slot.own, before.own);
  } catch (...) {
    slot = before;
    throw;
  }
  slot.is_initialized = true;
}

void BufferSet::place(std::size_t index, const Stream& stream, const Graph& home) {
  const Slot& slot = slots_[index];
  const gantry_dtype dtype = frame_.layouts[index].dtype;
  if (slot.bound) {
    frame_.buffers[index] =
        slot.bound.dtype() == dtype ? slot.bound : slot.bound.reinterpret(dtype);
    return;
  }
  if (!slot.own || (!slot.is_initialized && home)) make(index, stream.device(), home);
  if (slot.home && slot.home != home) move(index, stream, Graph());
  if (slot.home != home) move(index, stream, home);
  frame_.buffers[index] = slot.own;
}

void BufferSet::place(const Stream& stream, const std::vector<Graph>& homes) {
  for (std::size_t i = 0; i < slots_.size(); ++i) place(i, stream, homes[i]);
}

void BufferSet::place_resident(const Stream& stream) {
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    if (!job_.buffers[i].is_streamed) place(i, stream, Graph());
  }
}

void BufferSet::initialize(std::size_t index, const Stream& stream) const {
  const BufferSpec& spec = job_.buffers[index];
  const Slot& slot = slots_[index];
  const ArrayLayout& layout = slot.own_layout;
  if (spec.bundled && spec.bundled->data && !slot.input) {
    slot.own.write(spec.bundled->data->bytes());
  } else if (const std::optional<std::string>& path = file(index)) {
    in_buffer(spec, [&] { slot.own.write(load_array_as(*path, layout).bytes()); });
  } else if (spec.values) {
    slot.own.write(encode(*spec.values, layout.dtype, frame_.scope));
  } else {
    stream.fill(slot.own, Bytes{initial_element(spec, layout.dtype, frame_.scope)});
  }
}

void BufferSet::initialize(const Stream& stream) {
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    Slot& slot = slots_[i];
    if (slot.bound || slot.is_initialized || !frame_.buffers[i]) continue;
    initialize(i, stream);
    slot.is_initialized = true;
  }
}

void BufferSet::clear() {
  for (Slot& slot : slots_) slot = Slot{slot.input, slot.is_kept};
  frame_ = {};
}

}  // namespace gantry::jobs
