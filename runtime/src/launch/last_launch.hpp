// What was settled for a kernel's last launch. A loop that repeats it, perhaps with other floats,
// skips the checks of its range and bounds and the search for a variant.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "gantry/c/manifest.h"
#include "gantry/plugin/command.h"

namespace gantry::core {

class Binding;

// Threads never wait for it: one that finds it in use does the work itself.
class LastLaunch {
 public:
  // All that those checks depend on.
  class Key {
   public:
    Key(const gantry_kernel_info& kernel, const Binding& binding, const gantry_range& range,
        bool round_up);

   private:
    friend LastLaunch;
    static constexpr std::size_t kMostWords = 64;

    void add(std::uint64_t word) { words_[size_++] = word; }

    std::array<std::uint64_t, kMostWords> words_;
    std::size_t size_ = 0;  // 0 if the launch has too many arguments to be remembered.
  };

  // If `key` is that of the last launch, sets the command's range and kernel.
  bool recall(const Key& key, gantry_launch_command& command);
  void remember(const Key& key, const gantry_launch_command& command);

 private:
  std::atomic_flag is_in_use_;
  std::size_t size_ = 0;
  gantry_range range_{};
  void* variant_ = nullptr;
  std::array<std::uint64_t, Key::kMostWords> words_{};
};

}  // namespace gantry::core
