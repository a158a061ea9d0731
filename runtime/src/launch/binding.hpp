// Checks a launch's arguments against its kernel's parameters, and puts them as backends take them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <vector>

#include "gantry/c/launch.h"
#include "gantry/plugin/command.h"
#include "kernel/module.hpp"
#include "memory/block.hpp"

namespace gantry::core {

// Memory for one launch. It is on the stack for all but kernels with hundreds of parameters.
class Scratch {
 public:
  // Uninitialised, and aligned to 16 bytes.
  template <typename T>
  std::span<T> take(std::size_t count) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may well be a pointer.
    const std::size_t size = (count * sizeof(T) + 15) & ~std::size_t{15};
    const bool fits = size <= inline_.size() - used_;
    void* start = fits ? inline_.data() + used_ : spilled_.emplace_back(size).data();
    if (fits) used_ += size;
    return {static_cast<T*>(start), count};
  }

 private:
  alignas(16) std::array<std::byte, 8192> inline_;
  std::size_t used_ = 0;
  std::vector<std::vector<std::byte>> spilled_;
};

class Binding {
 public:
  // Whether a buffer's dtype must suit its parameter.
  enum class Types { Checked, Ignored };

  // Binds the visible parameters. It may point into `given`.
  Binding(const KernelCode& kernel, std::span<const gantry_argument> given,
          Types types = Types::Checked);
  Binding(const Binding&) = delete;
  Binding& operator=(const Binding&) = delete;

  // Binds the rest, and returns the argument for the report buffer, if there is one.
  gantry_region* bind_hidden(const gantry_range& range);

  // One for each parameter.
  std::span<const gantry_launch_argument> arguments() const { return arguments_; }
  // The block behind a visible parameter, or null.
  const Block* block(std::uint32_t index) const {
    return static_cast<const Block*>(resources_[index]);
  }
  // Those blocks, and the kernel's module.
  std::span<Resource* const> resources() const { return resources_; }
  std::span<const std::uint64_t> local_sizes() const { return local_sizes_.first(local_count_); }

 private:
  void check_count(std::size_t count) const;
  void bind(std::uint32_t index, const gantry_argument& given);
  void bind_buffer(std::uint32_t index, const gantry_argument& given);
  void bind_image(std::uint32_t index, const gantry_argument& given);
  void bind_sampler(std::uint32_t index, const gantry_argument& given);
  void bind_local(std::uint32_t index, const gantry_argument& given);
  void bind_value(std::uint32_t index, const gantry_argument& given);
  void bind_fields(std::uint32_t index, const gantry_argument& given);
  void bind_untyped_number(std::uint32_t index, const gantry_argument& given);
  std::byte* make_value(std::uint32_t index, std::size_t size);
  template <typename T>
  void put_value(std::uint32_t index, const T& value) {
    std::memcpy(make_value(index, sizeof value), &value, sizeof value);
  }
  void store(std::uint32_t index, const gantry_argument& number, gantry_dtype dtype,
             std::byte* to) const;
  void check_local_memory() const;
  [[noreturn]] void refuse_kind(std::uint32_t index, const gantry_argument& given) const;

  const KernelCode& kernel_;
  const gantry_kernel_info& info_;
  Types types_;
  Scratch scratch_;
  std::span<gantry_launch_argument> arguments_;
  std::span<Resource*> resources_;
  std::span<std::uint64_t> local_sizes_;
  std::size_t local_count_ = 0;
  std::uint64_t local_memory_;
};

}  // namespace gantry::core
