#include "operation/request.hpp"

#include <fmt/format.h>

#include "api/boundary.hpp"

namespace gantry::core {

namespace {

bool fills_shape(const Buffer& buffer, const gantry_array& operand) {
  if (operand.shape == nullptr) return true;
  std::uint64_t count = 1;
  bool overflows = false;
  for (const std::uint64_t size : std::span(operand.shape, operand.rank)) {
    overflows |= __builtin_mul_overflow(count, size, &count);
  }
  return !overflows && count == buffer.count();
}

[[noreturn, gnu::cold]] void refuse_shape(const Buffer& buffer, const gantry_array& operand) {
  throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
              fmt::format("the shape [{}] does not match its buffer's {} elements",
                          fmt::join(std::span(operand.shape, operand.rank), ", "), buffer.count()));
}

}  // namespace

void check_operand(const Device& device, const gantry_array& operand) {
  const auto& buffer = static_cast<const Buffer&>(required(operand.buffer, "its buffer"));
  buffer.check_on(device);
  if (buffer.kind() == GANTRY_MEMORY_HOST) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                "it is in ordinary host memory, not device or pinned memory");
  }
  if (!fills_shape(buffer, operand)) refuse_shape(buffer, operand);
}

[[gnu::flatten]] void check_operands(const Device& device, std::string_view operation,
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
RequestKey::RequestKey(const char* name, std::span<const gantry_array> operands,
                       std::span<const gantry_operation_setting> settings) {
  add_text(name);
  add(operands.size());
  for (const auto& [handle, shape, rank] : operands) {
    const auto& buffer = static_cast<const Buffer&>(*handle);
    add(std::uint64_t{shape != nullptr ? rank : 1} << 32 | buffer.dtype());
    if (shape == nullptr) {
      add(buffer.count());
    } else {
      for (const std::uint64_t size : std::span(shape, rank)) add(size);
    }
  }
  for (const auto& [option, text] : settings) {
    add_text(&required(option, "an option's name"));
    add_text(&required(text, "an option's value"));
  }
}

// Eight characters to a word. The last word has fewer, so its top byte is zero.
void RequestKey::add_text(const char* text) {
  std::uint64_t word = 0;
  for (; *text != '\0'; ++text) {
    word = word << 8 | static_cast<unsigned char>(*text);
    if (word >> 56 != 0) add(std::exchange(word, 0));
  }
  add(word);
}

void RequestKey::grow() {
  if (long_.empty()) long_.assign(short_.begin(), short_.end());
  long_.resize(2 * capacity_);
  words_ = long_.data();
  capacity_ = long_.size();
}

OperationRequest::OperationRequest(std::string_view operation, std::span<const gantry_array> arrays,
                                   std::span<const gantry_operation_setting> options)
    : name(operation) {
  const RequestKey made(name.c_str(), arrays, options);
  key.assign(made.words().begin(), made.words().end());
  for (const auto& [handle, shape, rank] : arrays) {
    const auto& buffer = static_cast<const Buffer&>(*handle);
    operands.emplace_back(buffer.dtype(), shape != nullptr ? std::vector(shape, shape + rank)
                                                           : std::vector{buffer.count()});
  }
  for (const auto& [option, text] : options) settings.push_back({option, text});
}

}  // namespace gantry::core
