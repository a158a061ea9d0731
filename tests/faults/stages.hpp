// Short pieces of work that check their own results, for a test to disturb. They run in a child
// process, so each throws what it finds wrong.
#pragma once

#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/saboteur.hpp"
#include "gantry/gantry.hpp"

namespace gantry::test {

// The native handles by which a backend's objects are shared.
struct HandleNames {
  std::vector<const char*> device;
  std::vector<const char*> queue;
  const char* memory = nullptr;
  std::vector<NativeHandle> memory_facts{};  // What else wrapping must be told.
};

struct Rig {
  std::string backend;
  Saboteur& saboteur;
  Config config{};
  bool runs_kernels = true;  // If not, their results go unchecked.
  HandleNames handles{};
  long stride = 1;  // From one failed call to the next, where failing each would take long.
};

struct Stage {
  const char* name;
  void (*run)(const Rig&, const Device&);
};

extern const Stage kOpen, kCopy, kLaunch, kPrint, kReplay, kOperation;
extern const Stage kBundle, kJob, kStreamedJob, kJobBundle;
extern const Stage kInterop;         // Needs the rig's handles.
extern const Stage kStagedTransfer;  // Needs a device that says it is a GPU.

inline constexpr int kCount = 256;
inline const Range kAll{.global = {kCount}};

inline constexpr const char* kSource = R"(
kernel void add(global int* y, global const int* x, int n) {
  y[get_global_id(0)] = x[get_global_id(0)] + n;
}
kernel void say(int n) { printf("%d;", n); })";

inline void require(bool holds, const std::string& what) {
  if (!holds) throw std::logic_error("expected " + what);
}

inline std::vector<int> counting_from(int first, std::size_t count = kCount) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

}  // namespace gantry::test
