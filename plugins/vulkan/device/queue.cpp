#include "device/queue.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "gantry/sdk/device.hpp"

namespace gantry::vulkan {
namespace {

constexpr std::uint64_t kLargestStage = std::uint64_t{4} << 20;

std::uint32_t clock_bits(const PhysicalDevice& physical) {
  return physical.queue_families[*physical.queue_family].timestampValidBits;
}

// What one stage takes of a region, from byte `done`.
gantry_region next_piece(const gantry_region& region, std::uint64_t done) {
  return part_of(region, done, std::min(region.size - done, kLargestStage));
}

}  // namespace

Mark::Mark(const PhysicalDevice& physical, Timeline& timeline, bool timed)
    : physical_(physical),
      timeline_(timeline),
      ticks_(timed && clock_bits(physical) != 0 ? std::make_shared<std::uint64_t>() : nullptr),
      serial_(timeline.flush(ticks_)) {}

bool Mark::reached(bool wait) const {
  if (!timeline_.reached(serial_, wait)) return false;
  timeline_.report_failure(serial_, /*forget=*/false);
  return true;
}

double Mark::seconds_since(const Mark& start) const {
  if (!ticks_ || !start.ticks_) {
    throw Error(GANTRY_ERROR_UNSUPPORTED,
                fmt::format("{} has no timestamps on its compute queue", physical_.name()));
  }
  // The clock wraps round.
  const std::uint32_t unused = 64 - clock_bits(physical_);
  const std::int64_t ticks =
      static_cast<std::int64_t>((*ticks_ - *start.ticks_) << unused) >> unused;
  return static_cast<double>(ticks) * physical_.limits().timestampPeriod * 1e-9;
}

void Queue::submit(std::span<const gantry_command> commands) {
  for (const gantry_command& command : commands) sdk::dispatch(command, *this);
  timeline_.schedule();
}

void Queue::launch(const gantry_launch_command& command) {
  timeline_.record([&](Batch& batch) { batch.launch(command); });
}

void Queue::copy(const gantry_copy_command& command) {
  timeline_.record([&](Batch& batch) { batch.copy(command.destination, command.source); });
}

void Queue::fill(const gantry_fill_command& command) {
  timeline_.record([&](Batch& batch) { batch.fill(command); });
}

void Queue::upload(const gantry_transfer_command& command) {
  const gantry_region& region = command.region;
  const auto* const source = static_cast<const std::byte*>(command.host);
  std::byte* const mapped = buffer_of(region).host;
  // Earlier work may use the destination, or be about to write the source.
  if (mapped != nullptr || allocator_.has_mapped(source)) drain();
  if (mapped != nullptr) {
    std::memmove(mapped + region.offset, source, region.size);
    return;
  }
  for (std::uint64_t done = 0; done < region.size; done += kLargestStage) {
    const gantry_region piece = next_piece(region, done);
    Stage& stage = next_stage(piece.size);
    std::memcpy(stage.memory->host, source + done, piece.size);
    copy_through(stage, piece, stage.memory->region(0, piece.size));
  }
}

void Queue::download(const gantry_transfer_command& command) {
  const gantry_region& region = command.region;
  auto* const destination = static_cast<std::byte*>(command.host);
  if (const std::byte* const mapped = buffer_of(region).host) {
    drain();
    std::memmove(destination, mapped + region.offset, region.size);
    return;
  }
  const auto request = [&](std::uint64_t done) -> Stage* {
    if (done >= region.size) return nullptr;
    const gantry_region piece = next_piece(region, done);
    Stage& stage = next_stage(piece.size);
    copy_through(stage, stage.memory->region(0, piece.size), piece);
    return &stage;
  };
  const Stage* ahead = request(0);
  for (std::uint64_t done = 0; ahead != nullptr; done += kLargestStage) {
    const Stage& stage = *std::exchange(ahead, request(done + kLargestStage));
    timeline_.reached(stage.last_use, /*wait=*/true);
    std::memcpy(destination + done, stage.memory->host, next_piece(region, done).size);
  }
}

// A kernel's failure stays for `finish`.
void Queue::drain() { timeline_.reached(timeline_.flush(), /*wait=*/true); }

Queue::Stage& Queue::next_stage(std::uint64_t size) {
  Stage& stage = stages_[stage_turn_++ % stages_.size()];
  timeline_.reached(stage.last_use, /*wait=*/true);
  if (stage.capacity < size) {
    stage.memory = allocator_.allocate(GANTRY_MEMORY_PINNED, std::bit_ceil(size));
    stage.capacity = std::bit_ceil(size);
  }
  return stage;
}

void Queue::copy_through(Stage& stage, const gantry_region& destination,
                         const gantry_region& source) {
  timeline_.record([&](Batch& batch) { batch.copy(destination, source); });
  stage.last_use = timeline_.flush();
}

}  // namespace gantry::vulkan
