#include "launch/range.hpp"

#include <algorithm>
#include <bit>
#include <string>

#include "gantry/sdk/rounding.hpp"
#include "launch/refusal.hpp"

namespace gantry::core {
namespace {

// With this much room, no sum or rounding of sizes overflows.
constexpr std::uint64_t kMaxWorkItems = std::uint64_t{1} << 62;
// A group narrower than this wastes lanes and memory transactions.
constexpr std::uint32_t kMinWidth = 32;

template <typename T>
std::string show_sizes(const T (&sizes)[3], std::uint32_t dimensions) {
  std::string text;
  for (std::uint32_t axis = 0; axis < dimensions; ++axis) {
    // A size near 2^64 was negative before it was converted.
    text += fmt::format("{}{}", axis == 0 ? "[" : ", ", static_cast<std::int64_t>(sizes[axis]));
  }
  return text + "]";
}

void fill_unused_axes(const gantry_kernel_info& kernel, gantry_range& range) {
  if (range.dimensions < 1 || range.dimensions > 3) {
    refuse_launch(kernel, "the global size must have 1 to 3 dimensions, not {}", range.dimensions);
  }
  for (std::uint32_t axis = range.dimensions; axis < 3; ++axis) {
    if (range.global[axis] > 1 || range.local[axis] > 1 || range.offset[axis] != 0) {
      refuse_launch(kernel,
                    "the global size has {} dimension{}, but a size or offset is given for {}",
                    range.dimensions, range.dimensions == 1 ? "" : "s", "xyz"[axis]);
    }
    range.global[axis] = 1;
    range.local[axis] = range.local[0] != 0 ? 1 : 0;
  }
}

void check_extent(const gantry_kernel_info& kernel, const gantry_range& range) {
  std::uint64_t total = 1;
  for (std::uint32_t axis = 0; axis < range.dimensions; ++axis) {
    if (range.offset[axis] > kMaxWorkItems) {
      refuse_launch(kernel, "the offset {} is out of range",
                    show_sizes(range.offset, range.dimensions));
    }
    const std::uint64_t size = std::max<std::uint64_t>(range.global[axis], 1);
    if (__builtin_mul_overflow(total, size, &total) || total > kMaxWorkItems) {
      refuse_launch(kernel, "the global size {} is out of range: the limit is 2^62 work-items",
                    show_sizes(range.global, range.dimensions));
    }
  }
}

void apply_required_size(const gantry_kernel_info& kernel, gantry_range& range) {
  const auto& required = kernel.required_local_size;
  if (required[0] == 0) return;
  if (range.local[0] == 0) {
    std::ranges::copy(required, range.local);
  } else if (!std::ranges::equal(required, range.local)) {
    refuse_launch(kernel, "it requires the local size {} (reqd_work_group_size), but got {}",
                  show_sizes(required, 3), show_sizes(range.local, 3));
  }
  if (std::any_of(required + range.dimensions, required + 3, [](auto size) { return size > 1; })) {
    refuse_launch(kernel,
                  "it requires the local size {} (reqd_work_group_size), but the global size is {}",
                  show_sizes(required, 3), show_sizes(range.global, range.dimensions));
  }
}

void check_local_size(const KernelCode& kernel, gantry_range& range, bool round_up) {
  const gantry_device_info& device = kernel.driver.info();
  const std::uint32_t dimensions = range.dimensions;
  for (std::uint32_t axis = 0; axis < dimensions; ++axis) {
    if (range.local[axis] > device.max_group_extent[axis]) {
      refuse_launch(*kernel.info, "the local size {} is too large in {}: the limit on {} is {}",
                    show_sizes(range.local, dimensions), "xyz"[axis], kernel.driver.label(),
                    device.max_group_extent[axis]);
    }
  }
  if (group_size(range) > device.max_group_size)
    refuse_group_size(kernel, range, device.max_group_size);
  for (std::uint32_t axis = 0; axis < dimensions; ++axis) {
    if (range.global[axis] % range.local[axis] == 0) continue;
    if (!round_up) {
      refuse_launch(*kernel.info,
                    "the local size {} does not divide the global size {}; set round_up "
                    "if the kernel guards against the extra work-items",
                    show_sizes(range.local, dimensions), show_sizes(range.global, dimensions));
    }
    range.global[axis] = align_up(range.global[axis], range.local[axis]);
  }
}

// A large divisor of `size`: the largest, unless a multiple of kMinWidth comes near it.
std::uint32_t dividing_extent(std::uint64_t size, std::uint32_t limit) {
  if (size <= limit) return static_cast<std::uint32_t>(size);
  for (std::uint32_t extent = limit - limit % kMinWidth; extent >= limit / 4 && extent != 0;
       extent -= kMinWidth) {
    if (size % extent == 0) return extent;
  }
  std::uint32_t extent = limit;
  while (size % extent != 0) --extent;
  return extent;
}

bool overhangs_much(std::uint64_t size, std::uint64_t power_of_two) {
  return (-size & (power_of_two - 1)) > size / 8;
}

// A power of two that overhangs `size` by little.
std::uint32_t covering_extent(std::uint64_t size, std::uint32_t limit) {
  std::uint64_t extent = std::min<std::uint64_t>(std::bit_floor(limit), std::bit_ceil(size));
  while (extent > kMinWidth && overhangs_much(size, extent)) extent /= 2;
  return static_cast<std::uint32_t>(extent);
}

// How many rows a GPU's group should have. Neighbouring rows mostly read the same data, and only
// within a group do they share a cache.
std::uint32_t rows_in_group(const gantry_range& range, std::uint32_t budget) {
  std::uint32_t rows = std::bit_floor(std::max(budget / kMinWidth, 1U));
  while (rows > 1 && overhangs_much(range.global[1], rows)) rows /= 2;
  return rows;
}

}  // namespace

gantry_range checked_range(const KernelCode& kernel, const gantry_range& given, bool round_up) {
  const gantry_kernel_info& info = *kernel.info;
  gantry_range range = given;
  fill_unused_axes(info, range);
  if (const auto zeros = std::ranges::count(range.local, 0U); zeros != 0 && zeros != 3) {
    refuse_launch(
        info, "the local size {} needs a size above zero for each dimension of the global size {}",
        show_sizes(range.local, range.dimensions), show_sizes(range.global, range.dimensions));
  }
  check_extent(info, range);
  apply_required_size(info, range);
  if (range.local[0] != 0) check_local_size(kernel, range, round_up);
  return range;
}

void choose_local_size(const KernelCode& kernel, std::uint32_t limit, bool round_up,
                       gantry_range& range) {
  const gantry_device_info& device = kernel.driver.info();
  const bool uses_groups = kernel.info->uses_groups;
  std::uint32_t budget = std::max(std::min(device.preferred_group_size, limit), 1U);
  std::ranges::fill(range.local, 1U);
  const bool wants_rows = !uses_groups && device.kind != GANTRY_DEVICE_CPU;
  const std::uint32_t rows = wants_rows ? rows_in_group(range, budget) : 1;
  for (std::uint32_t axis = 0; axis < range.dimensions; ++axis) {
    const std::uint32_t share = axis == 0 ? budget / rows : budget;
    const std::uint32_t most = std::max(std::min(share, device.max_group_extent[axis]), 1U);
    std::uint32_t& extent = range.local[axis];
    if (uses_groups && !round_up) {
      extent = dividing_extent(range.global[axis], most);
    } else if (!uses_groups && range.dimensions == 1) {
      extent = most;  // The same for every size, so one variant serves them all.
    } else {
      extent = covering_extent(range.global[axis], most);
      if (uses_groups) range.global[axis] = align_up(range.global[axis], extent);
    }
    budget /= extent;
  }
}

void refuse_group_size(const KernelCode& kernel, const gantry_range& range, std::uint32_t limit) {
  refuse_launch(
      *kernel.info,
      "the local size {} makes a group of {} work-items, but the limit for this kernel on {} is {}",
      show_sizes(range.local, range.dimensions), group_size(range), kernel.driver.label(), limit);
}

}  // namespace gantry::core
