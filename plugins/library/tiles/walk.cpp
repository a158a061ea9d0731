#include "tiles/walk.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace gantry::library {
namespace {

constexpr std::uint32_t kVectorBytes = 16;  // The most that a GPU's work-item moves at once.
constexpr std::uint32_t kMostSingleItems = 16;
constexpr std::uint32_t kProcessorLanes = 64;

// Sizes are powers of four, so that few shapes need a program of their own.
std::uint32_t power_of_four_below(std::uint64_t number, std::uint32_t limit) {
  const auto bounded = static_cast<std::uint32_t>(std::clamp<std::uint64_t>(number, 1, limit));
  return 1U << ((std::bit_width(bounded) - 1) / 2 * 2);
}

std::uint32_t power_of_four_above(std::uint64_t number, std::uint32_t limit) {
  return power_of_four_below(std::clamp<std::uint64_t>(number, 1, limit) * 4 - 1, limit);
}

// Rows that do not all start on a whole vector are moved an element at a time, and so are columns.
void choose_vectors(Walk& walk, std::size_t size, std::uint32_t items) {
  const AxisSplit& shape = walk.shape;
  const auto width = static_cast<std::uint32_t>(kVectorBytes / size);
  walk.is_aligned = shape.inner == 1 && (shape.outer == 1 || shape.length % width == 0);
  if (!walk.is_aligned) items = std::min(items, kMostSingleItems);
  walk.width = walk.is_aligned ? width : shape.inner > 1 ? items : 1;
  walk.vectors = items / walk.width;
}

std::uint32_t items_to_read(std::size_t size) {
  return std::min(static_cast<std::uint32_t>(std::size_t{4} * kVectorBytes / size), 32U);
}

// Where lines are plenty, teams are small, for combining takes them less time.
Walk walk_for_gpu(const gantry_device_info& device, const AxisSplit& shape, std::size_t size,
                  std::uint32_t items) {
  constexpr std::uint64_t kItemsPerUnit = 2048;
  Walk walk{.shape = shape};
  choose_vectors(walk, size, items);
  items = walk.width * walk.vectors;

  const std::uint32_t group = usual_group_size(device);
  const std::uint64_t lines = shape.outer * shape.inner;
  const std::uint32_t least_lanes =
      power_of_four_above(shape.inner, lines / 16 >= device.compute_units ? 64 : 16);
  const std::uint32_t room = std::max(group / least_lanes, 1U);
  walk.team = power_of_four_below(shape.length / items, room);
  if (lines * walk.team < kItemsPerUnit * device.compute_units || walk.team == 1) {
    const std::uint32_t each = walk.team == 1 && shape.inner == 1 ? items / 2 : items;
    walk.team = power_of_four_above(divide_up(shape.length, each), room);
  }
  walk.lanes = power_of_four_above(shape.inner, group / walk.team);
  walk.teams = group / walk.team / walk.lanes;
  return walk;
}

// Vector lanes lie across the inner axis if there is one, or else along long lines, or across short
// ones. A long line that must be taken in order gets no lanes.
Walk walk_for_processor(const AxisSplit& shape, bool is_in_order) {
  constexpr std::uint32_t kRegisterLanes = 16;
  if (shape.inner > 1) {
    return {.shape = shape, .lanes = power_of_four_above(shape.inner, 1024), .width = 8};
  }
  if (shape.length < kProcessorLanes && shape.outer >= kRegisterLanes) {
    return {
        .shape = shape, .teams = kRegisterLanes, .width = power_of_four_below(shape.length, 16)};
  }
  if (shape.length < kProcessorLanes || is_in_order) return {.shape = shape, .width = 8};
  if (shape.length < 1024) return {.shape = shape, .team = kRegisterLanes, .vectors = 4};
  return {.shape = shape, .team = kProcessorLanes, .vectors = 2};
}

}  // namespace

std::uint32_t usual_group_size(const gantry_device_info& device) {
  constexpr std::uint64_t kAmpleLocalMemory = 32 << 10;
  const std::uint32_t limit = device.local_memory >= kAmpleLocalMemory ? 256 : 64;
  return power_of_four_below(std::min(device.max_group_size, device.max_group_extent[0]), limit);
}

Walk Walk::for_reading(const gantry_device_info& device, const AxisSplit& shape, std::size_t size) {
  if (has_few_cores(device)) return walk_for_processor(shape, false);
  return walk_for_gpu(device, shape, size, items_to_read(size));
}

Walk Walk::for_counting(const gantry_device_info& device, const AxisSplit& shape, std::size_t size,
                        bool computes) {
  if (has_few_cores(device)) {
    return computes ? Walk{.shape = shape, .team = kProcessorLanes}
                    : Walk{.shape = shape, .width = 8};
  }
  Walk walk{.shape = shape, .team = usual_group_size(device)};
  choose_vectors(walk, size, items_to_read(size));
  return walk;
}

Walk Walk::for_scanning(const gantry_device_info& device, const AxisSplit& shape,
                        std::size_t size) {
  if (has_few_cores(device)) return walk_for_processor(shape, true);
  return walk_for_gpu(device, shape, size, size > 4 ? 8 : 16);
}

std::uint64_t Walk::chunks() const {
  return std::max<std::uint64_t>(divide_up(shape.length, span), 1);
}

void Walk::cut(const gantry_device_info& device, const Cutting& cutting) {
  const std::uint64_t tiles = std::max<std::uint64_t>(divide_up(shape.length, tile_size()), 1);
  std::uint64_t each = tiles;
  if (tiles > cutting.uncut) {
    const std::uint64_t groups = divide_up(shape.inner, lanes) * divide_up(shape.outer, teams);
    const std::uint64_t wanted = cutting.groups_per_unit * std::max(device.compute_units, 1U);
    const std::uint64_t longest =
        std::clamp(divide_up(tiles * groups, wanted), cutting.least, cutting.most);
    each = divide_up(tiles, divide_up(tiles, longest));
  }
  // Then chunks of any walk of this array start on whole vectors.
  span = align_up(each * tile_size(), kVectorBytes);
}

void Walk::define_in(Program& program) const {
  program.define("LANES", lanes)
      .define("TEAM", team)
      .define("TEAMS", teams)
      .define("WIDTH", width)
      .define("VECTORS", vectors)
      .define("ALIGNMENT", is_aligned ? width : 1)
      .define("ENDS_ON_VECTOR", width == 1 || (is_aligned && shape.outer > 1));
}

Range Walk::range() const {
  return {.global = {divide_up(shape.inner, lanes) * group_size(), chunks(),
                     divide_up(shape.outer, teams)},
          .local = {group_size(), 1, 1}};
}

Argument Walk::layout() const {
  return Argument::bytes(std::array{shape.outer, shape.length, shape.inner, span, chunks()});
}

}  // namespace gantry::library
