#include "batches.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <numeric>

#include "buffers.hpp"
#include "context.hpp"
#include "pipeline.hpp"

namespace gantry::jobs {
namespace {

// So many batches are under way. With fewer, a stage would wait for a buffer while others idle.
constexpr std::size_t kDepth = 3;

// The memory through which one channel's batches pass.
class Ring {
 public:
  Ring(const Device& device, const ArrayLayout& batch)
      : row_size_(batch.shape.front() == 0 ? 0 : element_count(batch) / batch.shape.front()) {
    // The processor computes on the host's memory, so nothing is copied.
    const bool is_shared = device.info().kind == GANTRY_DEVICE_CPU && !device.info().is_software;
    for (std::size_t i = 0; i < kDepth; ++i) {
      host_[i] = device.allocate(batch.dtype, element_count(batch), GANTRY_MEMORY_PINNED);
      device_[i] = is_shared ? host_[i] : device.allocate(batch.dtype, element_count(batch));
    }
  }

  bool needs_copies() const { return host_.front() != device_.front(); }
  Buffer on_host(const Cuts& cuts, std::uint64_t batch) const { return part(host_, cuts, batch); }
  Buffer on_device(const Cuts& cuts, std::uint64_t batch) const {
    return part(device_, cuts, batch);
  }
  std::span<std::byte> bytes(const Cuts& cuts, std::uint64_t batch) const {
    const Buffer rows = on_host(cuts, batch);
    return {static_cast<std::byte*>(rows.host_address()), rows.bytes()};
  }

 private:
  Buffer part(const std::array<Buffer, kDepth>& of, const Cuts& cuts, std::uint64_t batch) const {
    return of[batch % kDepth].view(0, cuts.size(batch) * row_size_);
  }

  std::uint64_t row_size_;  // In elements.
  std::array<Buffer, kDepth> host_;
  std::array<Buffer, kDepth> device_;
};

struct Lane {
  const Channel& channel;
  Ring ring;
};

// The stages that move rows. Each is left out if it has nothing to do.
class Traffic {
 public:
  Traffic(const Device& device, const std::vector<Lane>& lanes, const Cuts& cuts)
      : device_(device), lanes_(lanes), cuts_(cuts) {}

  void add_inbound(std::vector<Stage>& stages) const {
    if (std::ranges::none_of(lanes_, [](const Lane& lane) { return bool(lane.channel.read); }))
      return;
    stages.emplace_back([this](std::uint64_t batch) {
      for (const auto& [channel, ring] : lanes_) {
        if (channel.read) channel.read(cuts_.first_row(batch), ring.bytes(cuts_, batch));
      }
      return true;
    });
    add_copies(stages, /*is_upload=*/true);
  }

  void add_copies(std::vector<Stage>& stages, bool is_upload) const {
    if (lanes_.empty() || !lanes_.front().ring.needs_copies()) return;
    stages.emplace_back([this, is_upload, stream = device_.create_stream()](std::uint64_t batch) {
      for (const auto& [channel, ring] : lanes_) {
        const Buffer host = ring.on_host(cuts_, batch);
        const Buffer device = ring.on_device(cuts_, batch);
        if (is_upload && channel.read) stream.copy(device, host);
        if (!is_upload && channel.write) stream.copy(host, device);
      }
      stream.wait();
      return true;
    });
  }

  void write(std::uint64_t batch) const {
    for (const auto& [channel, ring] : lanes_) {
      if (channel.write) channel.write(cuts_.first_row(batch), ring.bytes(cuts_, batch));
    }
  }

 private:
  const Device& device_;
  const std::vector<Lane>& lanes_;
  const Cuts& cuts_;
};

}  // namespace

Cuts::Cuts(std::uint64_t rows, std::uint64_t size, Remainder remainder)
    : full_size_(size), full_count_(rows / size) {
  for (std::uint64_t left = rows % size; left != 0; left -= short_sizes_.back()) {
    short_sizes_.push_back(remainder == Remainder::Whole ? left : std::bit_floor(left));
  }
}

std::uint64_t Cuts::first_row(std::uint64_t batch) const {
  const std::uint64_t full = std::min(batch, full_count_);
  const auto earlier = std::span(short_sizes_).first(batch - full);
  return std::accumulate(earlier.begin(), earlier.end(), full * full_size_);
}

std::uint64_t Cuts::size(std::uint64_t batch) const {
  return batch < full_count_ ? full_size_ : short_sizes_[batch - full_count_];
}

std::vector<std::uint64_t> Cuts::sizes() const {
  std::vector<std::uint64_t> sizes = short_sizes_;
  if (full_count_ != 0) sizes.insert(sizes.begin(), full_size_);
  if (sizes.empty()) sizes.push_back(0);
  return sizes;
}

Frame Batcher::frame_of_batch(const Frame& whole, std::span<const Channel> channels,
                              std::uint64_t rows) const {
  Frame frame = whole;
  frame.is_batch = true;
  frame.scope.insert_or_assign(job_.batch->over.as_string(), Scalar(rows));
  for (std::size_t i = 0; i < job_.buffers.size(); ++i) {
    frame.is_private[i] = job_.buffers[i].is_streamed;
    if (job_.buffers[i].is_streamed) frame.layouts[i].shape.front() = rows;
  }
  for (const Channel& channel : channels) frame.is_private[channel.buffer] = false;
  return frame;
}

Recording Batcher::record(Frame frame, std::span<const Channel> channels) const {
  std::vector<Graph> graphs;
  Recording recording(job_, tools_, frame, graphs);
  std::vector<bool> is_read(job_.buffers.size());
  for (const Channel& channel : channels) is_read[channel.buffer] = channel.read != nullptr;
  for (std::size_t i = 0; i < job_.buffers.size(); ++i) {
    const BufferSpec& spec = job_.buffers[i];
    if (!spec.is_streamed) continue;
    // The first graph gives each batch's rows their first contents, so only it can own them.
    const bool is_temporary = recording.homes()[i] == recording.first_graph();
    frame.buffers[i] = make_buffer(tools_.device, is_temporary ? recording.first_graph() : Graph(),
                                   spec, frame.layouts[i]);
    if (!is_read[i]) recording.record_reset(i, frame.buffers[i]);
  }
  recording.record(programs_, frame.buffers);
  return recording;
}

void Batcher::prepare(const Frame& whole, std::span<const Channel> channels,
                      std::span<const std::uint64_t> sizes) {
  auto earlier = std::exchange(plans_, {});
  std::vector<std::pair<std::size_t, bool>> reads;
  for (const Channel& channel : channels)
    reads.emplace_back(channel.buffer, channel.read != nullptr);
  if (reads != std::exchange(reads_, reads)) earlier.clear();
  std::erase_if(earlier, [&](const auto& plan) {
    return std::ranges::count(sizes, plan.first) == 0 ||
           !plan.second.suits(frame_of_batch(whole, channels, plan.first));
  });
  for (const std::uint64_t rows : sizes) {
    const Frame frame = frame_of_batch(whole, channels, rows);
    tools_.check_can_plan(job_, frame);
    if (auto kept = earlier.extract(rows); kept && kept.mapped().try_update(frame)) {
      plans_.insert(std::move(kept));
      continue;
    }
    try {
      plans_.emplace(rows, record(frame, channels));
    } catch (const Error& error) {
      throw Error(error.status(), fmt::format("{}\nin a batch with {} = {}", error.what(),
                                              job_.batch->over.as_string(), rows));
    }
  }
}

BatchReport Batcher::run(const Stream& stream, std::span<const Channel> channels, const Cuts& cuts,
                         const decltype(BatchOptions::progress)& progress) {
  std::vector<Lane> lanes;
  lanes.reserve(channels.size());
  for (const Channel& channel : channels) {
    const ArrayLayout& largest = plans_.begin()->second.frame().layouts[channel.buffer];
    with_context([&] { return job_.buffers[channel.buffer].context(); },
                 [&] { lanes.push_back({channel, Ring(tools_.device, largest)}); });
  }
  stream.wait();

  BatchReport report;
  const auto goes_on = [&] {
    report.is_cancelled = progress && !progress(report.rows, cuts.rows());
    return !report.is_cancelled;
  };
  const Traffic traffic(tools_.device, lanes, cuts);
  std::vector<Stage> stages;
  traffic.add_inbound(stages);
  stages.emplace_back([&](std::uint64_t batch) {
    Recording& plan = plans_.at(cuts.size(batch));
    for (const auto& [channel, ring] : lanes)
      plan.set_buffer(channel.buffer, ring.on_device(cuts, batch));
    const auto start = std::chrono::steady_clock::now();
    plan.replay(stream);
    stream.wait();
    report.compute_seconds +=
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return true;
  });
  traffic.add_copies(stages, /*is_upload=*/false);
  stages.emplace_back([&](std::uint64_t batch) {
    traffic.write(batch);
    report.rows += cuts.size(batch);
    ++report.batches;
    return goes_on();
  });
  if (goes_on()) run_pipeline(stages, cuts.count(), kDepth);
  return report;
}

}  // namespace gantry::jobs
