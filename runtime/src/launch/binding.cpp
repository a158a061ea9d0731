#include "launch/binding.hpp"

#include <algorithm>
#include <cstring>
#include <string>

#include "gantry/names.hpp"
#include "launch/images.hpp"
#include "launch/number.hpp"
#include "launch/refusal.hpp"
#include "memory/buffer.hpp"

namespace gantry::core {
namespace {

std::uint64_t scalar_count(const gantry_parameter& parameter) {
  std::uint64_t count = 0;
  for (const gantry_field& field : std::span(parameter.fields, parameter.field_count))
    count += field.count;
  return count;
}

// Pointers to void and to structs have no dtype, and a pointer to char is a pointer to bytes.
bool takes_dtype(const gantry_parameter& parameter, gantry_dtype dtype) {
  return parameter.dtype == dtype ||
         (parameter.dtype == GANTRY_DTYPE_INT8 && parameter.vector_width == 1) ||
         are_compatible(parameter.dtype, dtype);
}

// For a parameter that declares no type: one of its size, and of the number's own sort.
gantry_dtype guess_dtype(const gantry_argument& number, std::uint32_t size) {
  if (size == 0) return number.dtype;
  for (const auto& [dtype, name] : kDtypeNames) {
    const bool is_real = dtype >= GANTRY_DTYPE_FLOAT16 && dtype <= GANTRY_DTYPE_FLOAT64;
    const bool is_suitable = number.kind == GANTRY_ARGUMENT_REAL ? is_real : is_integer(dtype);
    std::uint64_t probe = 0;
    if (is_suitable && size_of(dtype) == size && store_number(number, dtype, &probe)) return dtype;
  }
  return GANTRY_DTYPE_NONE;
}

std::string describe_expected(const gantry_parameter& parameter) {
  if (parameter.opaque == GANTRY_OPAQUE_SAMPLER) return "a sampler";
  if (parameter.opaque != GANTRY_OPAQUE_NONE) return "an image";
  if (parameter.kind == GANTRY_PARAMETER_LOCAL) return "a size of local memory above zero";
  if (parameter.kind == GANTRY_PARAMETER_GLOBAL || parameter.kind == GANTRY_PARAMETER_CONSTANT) {
    return "a buffer";
  }
  const std::uint64_t scalars = scalar_count(parameter);
  if (scalars == 1 && parameter.dtype != GANTRY_DTYPE_NONE) return "a number";
  if (parameter.size == 0) return "bytes, or a number that states its type";
  if (scalars == 0) return fmt::format("a value of {} bytes", parameter.size);
  return fmt::format("a list of {} numbers, or {} bytes", scalars, parameter.size);
}

}  // namespace

Binding::Binding(const KernelCode& kernel, std::span<const gantry_argument> given, Types types)
    : kernel_(kernel), info_(*kernel.info), types_(types), local_memory_(info_.local_memory) {
  const std::uint32_t visible = kernel.visible.parameter_count;
  if (given.size() != visible) check_count(given.size());
  arguments_ = scratch_.take<gantry_launch_argument>(info_.parameter_count);
  resources_ = scratch_.take<Resource*>(visible + std::size_t{1});
  local_sizes_ = scratch_.take<std::uint64_t>(visible);
  for (std::uint32_t i = 0; i < visible; ++i) {
    arguments_[i] = {};
    resources_[i] = nullptr;
    if (i < given.size()) bind(i, given[i]);
  }
  resources_[visible] = &kernel.module;
  check_local_memory();
}

void Binding::check_count(std::size_t count) const {
  const auto parameters = parameters_of(kernel_.visible);
  const bool has_optional = !parameters.empty() && parameters.back()->is_optional;
  const std::size_t needed = parameters.size() - (has_optional ? 1 : 0);
  if (count == needed) return;
  std::string list;
  for (const gantry_parameter* parameter : parameters.first(needed)) {
    const std::string declaration = declaration_of(*parameter);
    if (!declaration.empty()) list += (list.empty() ? " (" : ", ") + declaration;
  }
  refuse_launch(info_, "it takes {} argument{}{}{}, but got {}", needed, needed == 1 ? "" : "s",
                list, list.empty() ? "" : ")", count);
}

void Binding::bind(std::uint32_t index, const gantry_argument& given) {
  const gantry_parameter& parameter = *info_.parameters[index];
  if (parameter.opaque == GANTRY_OPAQUE_SAMPLER) return bind_sampler(index, given);
  if (parameter.opaque != GANTRY_OPAQUE_NONE) return bind_image(index, given);
  switch (parameter.kind) {
    case GANTRY_PARAMETER_GLOBAL:
    case GANTRY_PARAMETER_CONSTANT: return bind_buffer(index, given);
    case GANTRY_PARAMETER_LOCAL: return bind_local(index, given);
    case GANTRY_PARAMETER_VALUE: return bind_value(index, given);
    case GANTRY_PARAMETER_UNKNOWN: {
      const bool holds_address = parameter.size == 0 || parameter.size == sizeof(std::uint64_t);
      const bool is_buffer = given.kind == GANTRY_ARGUMENT_BUFFER && holds_address;
      return is_buffer ? bind_buffer(index, given) : bind_value(index, given);
    }
  }
}

void Binding::bind_buffer(std::uint32_t index, const gantry_argument& given) {
  if (given.kind != GANTRY_ARGUMENT_BUFFER) refuse_kind(index, given);
  if (given.buffer == nullptr) return;
  const Buffer& buffer = static_cast<const Buffer&>(*given.buffer);
  const gantry_parameter& parameter = *info_.parameters[index];
  if (&buffer.driver() != &kernel_.driver) {
    refuse_launch(info_, "{} is a buffer on {}", name_argument(info_, index),
                  kernel_.driver.explain_other(buffer.driver()));
  }
  if (buffer.kind() == GANTRY_MEMORY_HOST) {
    refuse_launch(info_, "{} is in ordinary host memory; a kernel needs device or pinned memory",
                  name_argument(info_, index));
  }
  if (types_ == Types::Checked && !takes_dtype(parameter, buffer.dtype())) {
    refuse_launch(info_,
                  "{} reads its buffer as {}, but the buffer holds {}; convert the data, or "
                  "reinterpret the buffer if that is meant",
                  name_argument(info_, index), name_of(parameter.dtype), name_of(buffer.dtype()));
  }
  if (buffer.block() == nullptr) return;
  if (const std::uint64_t excess = buffer.address() & (parameter.alignment - 1)) {
    refuse_launch(
        info_,
        "{} must be aligned to {} bytes, but the buffer starts {} bytes past such a boundary",
        name_argument(info_, index), parameter.alignment, excess);
  }
  arguments_[index].region = buffer.region();
  resources_[index] = buffer.block();
}

void Binding::bind_image(std::uint32_t index, const gantry_argument& given) {
  if (given.kind != GANTRY_ARGUMENT_IMAGE || given.image == nullptr ||
      given.image->buffer == nullptr) {
    refuse_kind(index, given);
  }
  bind_buffer(index, {.kind = GANTRY_ARGUMENT_BUFFER, .buffer = given.image->buffer});
  const gantry_image_layout layout = checked_layout(info_, index, *given.image);
  for (std::uint32_t i = kernel_.visible.parameter_count; i < info_.parameter_count; ++i) {
    const gantry_parameter& other = *info_.parameters[i];
    if (other.hidden == GANTRY_HIDDEN_IMAGE_LAYOUT && other.hidden_index == index)
      put_value(i, layout);
  }
}

void Binding::bind_sampler(std::uint32_t index, const gantry_argument& given) {
  if (given.kind != GANTRY_ARGUMENT_SAMPLER || given.sampler == nullptr) refuse_kind(index, given);
  put_value(index, checked_flags(info_, index, *given.sampler));
}

void Binding::bind_local(std::uint32_t index, const gantry_argument& given) {
  const gantry_parameter& parameter = *info_.parameters[index];
  if (given.kind != GANTRY_ARGUMENT_LOCAL || (given.size == 0 && !parameter.is_optional)) {
    refuse_kind(index, given);
  }
  arguments_[index].region.size = local_sizes_[local_count_++] = given.size;
  const std::uint64_t padding = -local_memory_ & (parameter.alignment - 1);
  if (__builtin_add_overflow(local_memory_, padding, &local_memory_) ||
      __builtin_add_overflow(local_memory_, given.size, &local_memory_)) {
    local_memory_ = UINT64_MAX;
  }
}

void Binding::bind_value(std::uint32_t index, const gantry_argument& given) {
  const gantry_parameter& parameter = *info_.parameters[index];
  if (given.kind == GANTRY_ARGUMENT_BYTES) {
    const bool fits = parameter.size == 0 ? given.size != 0 : given.size == parameter.size;
    if (!fits || given.data == nullptr) refuse_kind(index, given);
    arguments_[index] = {.region = {.size = given.size}, .value = given.data};
  } else if (parameter.field_count == 0) {
    bind_untyped_number(index, given);
  } else if (is_number(given) && parameter.vector_width == 1 &&
             parameter.dtype != GANTRY_DTYPE_NONE) {
    store(index, given, parameter.dtype, make_value(index, parameter.size));
  } else {
    bind_fields(index, given);
  }
}

void Binding::bind_fields(std::uint32_t index, const gantry_argument& given) {
  const gantry_parameter& parameter = *info_.parameters[index];
  if (count_numbers(given) != scalar_count(parameter)) refuse_kind(index, given);
  std::byte* const value = make_value(index, parameter.size);
  std::memset(value, 0, parameter.size);
  std::uint64_t next = 0;
  for (const auto& [offset, count, dtype] : std::span(parameter.fields, parameter.field_count)) {
    for (std::uint32_t i = 0; i < count; ++i) {
      store(index, number_at(given, next++), dtype, value + offset + i * size_of(dtype));
    }
  }
}

void Binding::bind_untyped_number(std::uint32_t index, const gantry_argument& given) {
  const std::uint32_t size = info_.parameters[index]->size;
  if (given.kind == GANTRY_ARGUMENT_ARRAY && count_numbers(given)) {
    return bind_value(index, {.kind = GANTRY_ARGUMENT_BYTES,
                              .size = given.size * size_of(given.dtype),
                              .data = given.data});
  }
  const gantry_dtype dtype = is_number(given) ? guess_dtype(given, size) : GANTRY_DTYPE_NONE;
  if (dtype == GANTRY_DTYPE_NONE) refuse_kind(index, given);
  store(index, given, dtype, make_value(index, size_of(dtype)));
}

std::byte* Binding::make_value(std::uint32_t index, std::size_t size) {
  std::byte* const value = scratch_.take<std::byte>(size).data();
  arguments_[index] = {.region = {.size = size}, .value = value};
  return value;
}

void Binding::store(std::uint32_t index, const gantry_argument& number, gantry_dtype dtype,
                    std::byte* to) const {
  if (store_number(number, dtype, to)) return;
  refuse_launch(info_, "{}: {} does not fit {}", name_argument(info_, index),
                describe_argument(number), name_of(dtype));
}

void Binding::check_local_memory() const {
  const std::uint64_t limit = kernel_.driver.info().local_memory;
  if (local_memory_ <= limit) return;
  refuse_launch(
      info_, "it needs {} bytes of local memory ({} of them declared in the kernel), but {} has {}",
      local_memory_, info_.local_memory, kernel_.driver.label(), limit);
}

void Binding::refuse_kind(std::uint32_t index, const gantry_argument& given) const {
  refuse_launch(info_, "{} takes {}, but got {}", name_argument(info_, index),
                describe_expected(*info_.parameters[index]), describe_argument(given));
}

gantry_region* Binding::bind_hidden(const gantry_range& range) {
  gantry_region* report = nullptr;
  for (std::uint32_t i = kernel_.visible.parameter_count; i < info_.parameter_count; ++i) {
    const gantry_parameter& parameter = *info_.parameters[i];
    if (parameter.hidden == GANTRY_HIDDEN_IMAGE_LAYOUT) continue;  // Bound with its image.
    if (parameter.hidden == GANTRY_HIDDEN_REPORT) {
      arguments_[i] = {};
      report = &arguments_[i].region;
      continue;
    }
    const std::uint64_t value = parameter.hidden == GANTRY_HIDDEN_BUFFER_SIZE
                                    ? arguments_[parameter.hidden_index].region.size
                                    : range.offset[parameter.hidden_index];
    put_value(i, value);
  }
  return report;
}

}  // namespace gantry::core
