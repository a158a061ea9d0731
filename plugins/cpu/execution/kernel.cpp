#include "execution/kernel.hpp"

#include <cmath>
#include <cstring>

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

}  // namespace

Kernel::Kernel(std::string_view code, const gantry_kernel_info& info)
    : info_(info), header_(header_of(code)), object_(std::in_place, code.substr(sizeof header_)) {}

void Kernel::record_nanoseconds_per_item(float measured) {
  // A small change is not worth taking the cache line from the threads that read it.
  const float known = nanoseconds_per_item();
  if (std::abs(measured - known) > known / 4) pace_.store(measured, std::memory_order_relaxed);
}

}  // namespace gantry::cpu
