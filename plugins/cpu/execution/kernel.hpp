// A kernel that is ready to run: compiled code, or a function of the host's.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string_view>

#include "execution/loaded_object.hpp"
#include "gantry/c/manifest.h"
#include "gantry/c/native.h"
#include "kernel_abi.hpp"

namespace gantry::cpu {

constexpr std::uint32_t kMaxGroupSize = 4096;
constexpr std::uint64_t kMaxLocalMemory = std::uint64_t{1} << 20;

class Kernel {
 public:
  Kernel(std::string_view code, const gantry_kernel_info& info);
  Kernel(gantry_host_function function, const gantry_kernel_info& info);

  static std::uint32_t max_group_size() { return kMaxGroupSize; }

  const gantry_kernel_info& info() const { return info_; }
  const CodeHeader& header() const { return header_; }
  const LoadedObject& object() const { return *object_; }
  // Its `call` is null for compiled code.
  const gantry_host_function& function() const { return function_; }
  std::size_t argument_word_count() const { return argument_word_count_; }

  // Whether every work-item takes about as long, whatever its data.
  bool has_steady_pace() const { return header_.has_loops == 0; }
  // How long a work-item took lately: a guess at whether the next launch is worth several threads.
  float nanoseconds_per_item() const { return pace_.load(std::memory_order_relaxed); }
  void record_nanoseconds_per_item(float measured);

 private:
  const gantry_kernel_info& info_;
  std::size_t argument_word_count_;
  CodeHeader header_{};
  std::optional<LoadedObject> object_;
  gantry_host_function function_{};
  std::atomic<float> pace_{1e6F};  // Slow until shown otherwise.
};

}  // namespace gantry::cpu
