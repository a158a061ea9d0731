#include "guarded.hpp"

#include <gtest/gtest.h>

namespace gantry::conformance {
namespace {

constexpr std::size_t kGuardBytes = 256;  // Four of the widest vector stores.
constexpr std::byte kGuard{0xa5};

}  // namespace

GuardedBuffer::GuardedBuffer(const Device& device, gantry_dtype dtype,
                             std::span<const std::byte> contents) {
  std::vector<std::byte> bytes(contents.size() + 2 * kGuardBytes);
  std::memset(bytes.data(), static_cast<int>(kGuard), bytes.size());
  std::copy(contents.begin(), contents.end(), bytes.begin() + kGuardBytes);
  whole_ = device.upload(bytes);
  view_ = whole_.view(kGuardBytes, contents.size()).reinterpret(dtype);
}

void GuardedBuffer::read(std::span<std::byte> contents) const {
  ASSERT_EQ(contents.size(), view_.bytes());
  const auto bytes = whole_.read<std::byte>();
  const std::byte* begin = bytes.data() + kGuardBytes;
  const std::byte* end = begin + contents.size();
  std::copy(begin, end, contents.data());
  for (std::size_t i = 0; i < kGuardBytes; ++i) {
    ASSERT_TRUE(*(begin - 1 - i) == kGuard) << "a write " << i + 1 << " bytes before a buffer";
    ASSERT_TRUE(end[i] == kGuard) << "a write at byte " << contents.size() + i << " of a buffer of "
                                  << contents.size();
  }
}

}  // namespace gantry::conformance
