#include "gantry/ndarray.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "gantry/error.hpp"
#include "gantry/names.hpp"

namespace gantry {

std::uint64_t ArrayLayout::byte_size() const {
  if (std::ranges::count(shape, 0) > 0) return 0;
  auto bytes = static_cast<std::int64_t>(size_of(dtype));
  for (const std::uint64_t size : shape) {
    if (__builtin_mul_overflow(bytes, size, &bytes)) {
      throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                  fmt::format("{} is too large: its size passes 2^63 bytes", to_string()));
    }
  }
  return bytes;
}

std::string ArrayLayout::to_string() const { return fmt::format("{} {}", name_of(dtype), shape); }

NdArray::NdArray(ArrayLayout layout)
    : layout_(std::move(layout)),
      size_(layout_.byte_size()),
      bytes_(std::make_unique_for_overwrite<std::byte[]>(size_)) {}

}  // namespace gantry
