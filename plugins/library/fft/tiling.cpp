#include "fft/tiling.hpp"

#include <algorithm>
#include <bit>

#include "program.hpp"

namespace gantry::library::fft {
namespace {

constexpr std::uint64_t kKiB = 1024;
constexpr std::size_t kMostPasses = 6;
constexpr std::uint64_t kLargestCompositeRadix = 16;
// A cache line of each part of the numbers on a processor, and one line of both on a GPU.
constexpr std::uint64_t kRowBytes = 128;

bool is_radix(std::uint64_t number) {
  return number <= kLargestCompositeRadix ||
         (number <= kLargestPrimeRadix && divisors_of(number).size() == 1);
}

// The first radix is the tile's width. The first pass has a work-item for each row, so a tile that
// is wider than it is tall would leave lanes idle.
std::uint64_t choose_width(const Transforms& work, bool on_processor) {
  const std::uint64_t widest =
      on_processor && !work.is_strided ? kRowBytes / work.point_size : kLargestCompositeRadix;
  // One work-item for a whole row would read memory out of order.
  const std::uint64_t longest_alone = work.is_strided ? kLargestCompositeRadix
                                      : on_processor  ? 15
                                                      : 4;
  if (work.length <= longest_alone) return work.length;
  const Factors divisors = divisors_of(work.length);
  std::uint64_t width = divisors.front();
  for (const std::uint64_t divisor : divisors) {
    const bool fills_lanes =
        divisor * divisor <= work.length ||
        (divisor == 8 && work.length >= 32 && (!on_processor || work.is_strided));
    if (divisor <= widest && fills_lanes) width = divisor;
  }
  return width;
}

std::optional<Factors> choose_radices(const Transforms& work, bool on_processor) {
  const std::uint64_t width = choose_width(work, on_processor);
  if (!is_radix(width)) return std::nullopt;
  auto radices = split_evenly(work.length / width, kMostPasses - 1, is_radix);
  if (radices) radices->insert(radices->begin(), width);
  return radices;
}

// About one large butterfly for each work-item, with the fewest standing idle.
std::uint64_t choose_rows(const Tiling& tiling, std::uint64_t length, std::uint64_t most_rows) {
  const auto points_each = [&](std::uint64_t rows) {
    std::uint64_t points = 0;
    for (const std::uint64_t radix : tiling.radices) {
      points += divide_up(length / radix, rows * tiling.lanes) * radix;
    }
    return points;
  };
  const std::uint64_t fewest =
      std::min(divide_up(length, tiling.lanes * std::ranges::max(tiling.radices)), most_rows);
  std::uint64_t best = fewest;
  for (std::uint64_t rows = fewest + 1; rows < 2 * fewest && rows <= most_rows; ++rows) {
    if (points_each(rows) * rows < points_each(best) * best) best = rows;
  }
  return best;
}

// Halves a row of transforms until their tiles fit, or it is `narrowest` bytes long.
void narrow_to_fit(Tiling& tiling, const Transforms& work, std::uint64_t tile_bytes,
                   std::uint64_t room, std::uint64_t narrowest) {
  while (tiling.transforms * tile_bytes > room && tiling.transforms * work.point_size > narrowest) {
    tiling.transforms /= 2;
  }
}

std::uint64_t tile_bytes(const Tiling& tiling, const Transforms& work) {
  return (work.length / tiling.width() + 1) * tiling.pitch * work.point_size;
}

// A group is one vector wide, and its tiles stay in a core's own caches.
bool tile_for_processor(Tiling& tiling, const Transforms& work, const gantry_device_info& device) {
  // A second launch costs more than a crowded cache, unless it is needed to share out the work.
  const bool fills_cores = work.count >= device.compute_units;
  const std::uint64_t room = std::min(device.local_memory, (fills_cores ? 544 : 288) * kKiB);
  if (tiling.is_side_by_side) {
    tiling.transforms = kRowBytes / work.point_size;
    tiling.pitch |= 1;  // A column's points are then in different sets of the cache.
    narrow_to_fit(tiling, work, tile_bytes(tiling, work), device.local_memory, kRowBytes / 4);
  } else {
    tiling.pitch = tiling.lanes = std::bit_ceil(tiling.width());
    // Short lines share the cost of starting a group, for as long as every core still gets one.
    while (tiling.transforms < 4 && tiling.transforms * work.length <= 256 &&
           2 * tiling.transforms * device.compute_units <= work.count) {
      tiling.transforms *= 2;
    }
  }
  return tiling.transforms * tile_bytes(tiling, work) <= room;
}

bool tile_for_gpu(Tiling& tiling, const Transforms& work, const gantry_device_info& device) {
  constexpr std::uint64_t kSmallGroup = 64;
  // With more than this, too few groups are resident to hide each other's barriers.
  constexpr std::uint64_t kAmpleRoom = 40 * kKiB;
  const std::uint64_t largest_group = std::min<std::uint64_t>(device.max_group_size, 512);
  const std::uint64_t room = std::min(device.local_memory, (work.is_strided ? 72 : 144) * kKiB);

  // Neighbouring work-items then write at least 32 bytes in a row.
  const std::uint64_t widest = work.is_turned ? kRowBytes / 2 : kRowBytes;

  tiling.pitch |= 1;  // A column's points are then in different banks.
  const std::uint64_t bytes = tile_bytes(tiling, work);
  if (tiling.is_side_by_side) {
    tiling.transforms = std::min(widest / work.point_size, largest_group / tiling.lanes);
    narrow_to_fit(tiling, work, bytes, kAmpleRoom, kRowBytes / 2);
    narrow_to_fit(tiling, work, bytes, room, kRowBytes / 4);
  }
  const std::uint64_t most_rows = largest_group / (tiling.lanes * tiling.transforms);
  if (tiling.transforms * bytes > room || most_rows == 0) return false;
  tiling.rows = choose_rows(tiling, work.length,
                            std::min<std::uint64_t>(most_rows, device.max_group_extent[2]));

  while (!work.is_turned &&
         tiling.lanes * tiling.rows * tiling.transforms <=
             std::min(kSmallGroup, largest_group / 2) &&
         tiling.transforms < work.count &&
         2 * tiling.transforms * bytes <= std::min(room, kAmpleRoom)) {
    tiling.transforms *= 2;
  }
  return true;
}

}  // namespace

std::optional<Tiling> choose_tiling(const Transforms& work, const gantry_device_info& device) {
  const auto radices = choose_radices(work, is_processor(device));
  if (!radices) return std::nullopt;
  const bool has_tile = radices->size() > 1;
  const std::uint64_t lanes = has_tile ? radices->front() : 1;
  Tiling tiling{.radices = *radices,
                .is_side_by_side = work.is_strided || !has_tile,
                .pitch = lanes,
                .lanes = lanes,
                .rows = 1,
                .transforms = 1};
  const auto tile = is_processor(device) ? tile_for_processor : tile_for_gpu;
  return tile(tiling, work, device) ? std::optional(tiling) : std::nullopt;
}

}  // namespace gantry::library::fft
