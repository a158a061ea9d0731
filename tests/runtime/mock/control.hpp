// How a test steers the mock backend, and sees what reached it. It is the backend's own extension.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "gantry/plugin.h"

namespace gantry::mock {

inline constexpr const char* kControlName = "mock.control/1";

inline constexpr std::uint64_t kTotalMemory = 256 << 20;
inline constexpr std::uint64_t kMaxAllocation = 128 << 20;

// A launch, as the backend gets it.
struct Launch {
  struct Argument {
    std::byte* memory;  // A buffer's.
    std::uint64_t size;
    std::string value;
  };

  std::string code;  // Its facts, as in "known=3 local=8,1,1 first=64"; or a native source.
  gantry_range range;
  std::vector<Argument> arguments;
};

struct Script {
  const gantry_manifest* manifest = nullptr;  // Of every program.
  std::uint32_t useful_facts = 0;
  std::uint32_t max_group_size = 512;
  bool drops_launches = false;
  std::function<void(const gantry_facts&)> on_compile{};
  std::function<void()> on_copy{};                        // On the queue's thread. It may throw.
  std::function<void(gantry_memory_kind)> on_allocate{};  // It may throw.
  std::function<void(const Launch&)> on_launch{};         // On the queue's thread. It may throw.
  // The plugin has a fusion factory only in runtimes that are made while this is set. It may throw.
  std::function<void(const gantry_fusion_request&, const gantry_fusion_sink&)> on_fuse{};
  // Sequences are prepared only while this is set. It gets the indices of the changed commands.
  std::function<void(std::vector<std::uint32_t>)> on_replay{};
};

// How many of each exist.
struct Census {
  std::atomic<int> devices = 0;
  std::atomic<int> queues = 0;
  std::atomic<int> marks = 0;
  std::atomic<int> kernels = 0;
  std::atomic<int> allocations = 0;
  std::atomic<int> opaque_calls = 0;
  std::atomic<int> sequences = 0;

  int total() const {
    return devices + queues + marks + kernels + allocations + opaque_calls + sequences;
  }
};

struct Control {
  Script script;
  Census live;
  std::atomic<int> translations = 0;
  std::atomic<int> answers = 0;
};

// An object of the host's, which the mock adopts or wraps.
struct HostObject {
  std::atomic<int> references = 1;
  std::byte* memory = nullptr;
};

}  // namespace gantry::mock
