// Moves the rows of streamed buffers between the host's sources and sinks and the device.
#ifndef GANTRY_JOBS_TRAFFIC_HPP
#define GANTRY_JOBS_TRAFFIC_HPP

#include <array>

#include "cuts.hpp"
#include "gantry/job.hpp"
#include "pipeline.hpp"

namespace gantry::jobs {

// So many batches are under way. With fewer, a stage would wait for a buffer while others idle.
inline constexpr std::size_t kBatchesUnderWay = 3;

// A streamed buffer that the host fills or sees. Either function may be null.
struct Channel {
  std::size_t buffer;
  decltype(RowSource::read) read;
  decltype(RowSink::write) write;
  // All the rows, for a function that only copies them from or to the host's memory.
  std::span<const std::byte> source_memory{};
  std::span<const std::byte> sink_memory{};
};

// The memory on which the steps can work for `channel` with no copy, or none. `channels` are all
// those of the run.
std::span<const std::byte> memory_to_borrow(const Channel& channel, bool steps_may_write,
                                            std::span<const Channel> channels);

// The memory through which one channel's batches pass. What it is given must outlive it.
class Lane {
 public:
  // `largest` is the layout of the largest batch.
  Lane(const Device& device, const Channel& channel, const ArrayLayout& largest, const Cuts& cuts);

  // Batches that start at a multiple of `alignment` then stay in `memory`, if the device can work
  // on them there.
  void borrow(std::span<const std::byte> memory, std::uint32_t alignment);

  const Channel& channel() const { return channel_; }
  bool needs_copies() const { return host_.front() != on_device_.front(); }
  Buffer on_device(std::uint64_t batch) const;
  // A buffer of so many rows that is never the borrowed memory.
  Buffer own_rows(std::uint64_t rows) const { return on_device_.front().view(0, rows * row_size_); }

  // Each does nothing if the channel has no such function.
  void read(std::uint64_t batch) const;
  void upload(const Stream& stream, std::uint64_t batch) const;
  void download(const Stream& stream, std::uint64_t batch) const;
  void write(std::uint64_t batch) const;

 private:
  using Ring = std::array<Buffer, kBatchesUnderWay>;

  Buffer part(const Ring& ring, std::uint64_t batch) const;
  std::byte* borrowed_address(std::uint64_t batch) const;  // Null if it is in the ring.
  std::span<std::byte> on_host(std::uint64_t batch) const;

  const Device& device_;
  const Channel& channel_;
  const Cuts& cuts_;
  gantry_dtype dtype_;
  std::uint64_t row_size_;  // In elements.
  Ring host_;
  Ring on_device_;
  std::span<const std::byte> borrowed_;
  std::uint32_t alignment_ = 1;
};

// The stages that come before the steps, and those between the steps and the writing. One that has
// nothing to do is left out.
void add_inbound_stages(const Device& device, std::span<const Lane> lanes,
                        std::vector<Stage>& stages);
void add_outbound_stages(const Device& device, std::span<const Lane> lanes,
                         std::vector<Stage>& stages);

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_TRAFFIC_HPP
