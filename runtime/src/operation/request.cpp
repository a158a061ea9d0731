#include "operation/request.hpp"

#include <fmt/format.h>

#include <cstring>

#include "api/boundary.hpp"

namespace gantry::core {

void check_operand(const Device& device, const gantry_array& operand) {
  const auto& buffer = static_cast<const Buffer&>(required(operand.buffer, "its buffer"));
  buffer.check_on(device);
  if (buffer.kind() == GANTRY_MEMORY_HOST) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                "it is in ordinary host memory, not device or pinned memory");
  }
  if (operand.shape == nullptr) return;
  const std::span shape(operand.shape, operand.rank);
  std::uint64_t count = 1;
  bool overflows = false;
  for (const std::uint64_t size : shape) overflows |= __builtin_mul_overflow(count, size, &count);
  if (overflows || count != buffer.count()) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                fmt::format("the shape [{}] does not match its buffer's {} elements",
                            fmt::join(shape, ", "), buffer.count()));
  }
}

void check_operands(const Device& device, std::string_view operation,
                    std::span<const gantry_array> operands) {
  device.driver().check_usable();
  for (std::size_t i = 0; i < operands.size(); ++i) {
    try {
      check_operand(device, operands[i]);
    } catch (const Error& error) {
      throw Error(error.status(),
                  fmt::format("operation '{}': operand {}: {}", operation, i + 1, error.what()));
    }
  }
}

// Each list's length comes before it.
RequestKey::RequestKey(std::string_view name, std::span<const gantry_array> operands,
                       std::span<const gantry_operation_setting> settings) {
  add(name);
  add(operands.size());
  for (const auto& [handle, shape, rank] : operands) {
    const auto& buffer = static_cast<const Buffer&>(*handle);
    add(std::uint64_t{shape != nullptr ? rank : 1} << 32 | buffer.dtype());
    if (shape != nullptr) {
      add(shape, rank * sizeof *shape);
    } else {
      add(buffer.count());
    }
  }
  for (const auto& [option, text] : settings) {
    add(required_text(option, "an option's name"));
    add(required_text(text, "an option's value"));
  }
}

void RequestKey::add(std::string_view text) {
  add(text.size());
  add(text.data(), text.size());
}

void RequestKey::add(const void* data, std::size_t size) {
  if (size_ + size <= sizeof short_) {
    std::memcpy(short_ + size_, data, size);
  } else {
    if (long_.empty()) long_.assign(short_, size_);
    long_.append(static_cast<const char*>(data), size);
  }
  size_ += size;
}

OperationRequest::OperationRequest(std::string_view operation, std::span<const gantry_array> arrays,
                                   std::span<const gantry_operation_setting> options)
    : key(RequestKey(operation, arrays, options).bytes()), name(operation) {
  for (const auto& [handle, shape, rank] : arrays) {
    const auto& buffer = static_cast<const Buffer&>(*handle);
    operands.emplace_back(buffer.dtype(), shape != nullptr ? std::vector(shape, shape + rank)
                                                           : std::vector{buffer.count()});
  }
  for (const auto& [option, text] : options) settings.push_back({option, text});
}

}  // namespace gantry::core
