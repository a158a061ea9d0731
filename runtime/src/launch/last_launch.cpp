#include "launch/last_launch.hpp"

#include <algorithm>
#include <cstring>

#include "launch/binding.hpp"
#include "launch/number.hpp"

namespace gantry::core {

LastLaunch::Key::Key(const gantry_kernel_info& kernel, const Binding& binding,
                     const gantry_range& range, bool round_up) {
  constexpr std::size_t kRangeWords = sizeof range / sizeof(std::uint64_t);
  constexpr std::size_t kBufferWords = 4;
  static_assert(std::has_unique_object_representations_v<gantry_range>);
  std::memcpy(words_.data(), &range, sizeof range);
  size_ = kRangeWords;
  add(round_up ? 1 : 0);

  for (std::uint32_t i = 0; i < kernel.parameter_count; ++i) {
    if (size_ + kBufferWords > kMostWords) {
      size_ = 0;
      return;
    }
    const auto& [region, value] = binding.arguments()[i];
    if (value == nullptr) {
      const Block* const block = binding.block(i);
      add(reinterpret_cast<std::uintptr_t>(region.allocation));
      add(block != nullptr ? block->address : 0);
      add(region.offset);
      add(region.size);
    } else if (is_integer(kernel.parameters[i]->dtype) && region.size <= sizeof(std::uint64_t)) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, value, region.size);
      add(bits);
    }
  }
}

bool LastLaunch::recall(const Key& key, gantry_launch_command& command) {
  if (key.size_ == 0 || is_in_use_.test_and_set(std::memory_order_acquire)) return false;
  const bool is_same =
      key.size_ == size_ && std::equal(words_.begin(), words_.begin() + size_, key.words_.begin());
  if (is_same) {
    command.range = range_;
    command.kernel = variant_;
  }
  is_in_use_.clear(std::memory_order_release);
  return is_same;
}

void LastLaunch::remember(const Key& key, const gantry_launch_command& command) {
  if (is_in_use_.test_and_set(std::memory_order_acquire)) return;
  size_ = key.size_;
  std::copy_n(key.words_.begin(), size_, words_.begin());
  range_ = command.range;
  variant_ = command.kernel;
  is_in_use_.clear(std::memory_order_release);
}

}  // namespace gantry::core
