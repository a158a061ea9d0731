#include "execution/kernel.hpp"

#include <cmath>
#include <cstring>
#include <span>

#include "gantry/error.hpp"

namespace gantry::cpu {
namespace {

CodeHeader header_of(std::string_view code) {
  CodeHeader header{};
  if (code.size() < sizeof header) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT, "the kernel's machine code is cut short");
  }
  std::memcpy(&header, code.data(), sizeof header);
  if (header.version != kCodeVersion) {
    throw Error(GANTRY_ERROR_UNSUPPORTED,
                "the kernel's machine code is from another version of Gantry");
  }
  return header;
}

std::size_t count_argument_words(const gantry_kernel_info& info) {
  std::size_t count = 0;
  for (const gantry_parameter* parameter : std::span(info.parameters, info.parameter_count)) {
    count += argument_words(parameter->kind, parameter->size);
  }
  return count;
}

}  // namespace

Kernel::Kernel(gantry_host_function function, const gantry_kernel_info& info)
    : info_(info), argument_word_count_(count_argument_words(info)), function_(function) {}

Kernel::Kernel(std::string_view code, const gantry_kernel_info& info)
    : info_(info),
      argument_word_count_(count_argument_words(info)),
      header_(header_of(code)),
      object_(std::in_place, code.substr(sizeof header_)) {}

void Kernel::record_nanoseconds_per_item(float measured) {
  // A small change is not worth taking the cache line from the threads that read it.
  const float known = nanoseconds_per_item();
  if (std::abs(measured - known) > known / 4) pace_.store(measured, std::memory_order_relaxed);
}

}  // namespace gantry::cpu
