#include "batches.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "buffers.hpp"
#include "context.hpp"

namespace gantry::jobs {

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

std::vector<Lane> Batcher::open_lanes(std::span<const Channel> channels, const Cuts& cuts) const {
  std::vector<Lane> lanes;
  lanes.reserve(channels.size());
  for (const Channel& channel : channels) {
    const ArrayLayout& largest = plans_.begin()->second.frame().layouts[channel.buffer];
    with_context([&] { return job_.buffers[channel.buffer].context(); },
                 [&] { lanes.emplace_back(tools_.device, channel, largest, cuts); });
    Demands demands;
    for (const auto& [rows, plan] : plans_) plan.add_demands(channel.buffer, demands);
    lanes.back().borrow(memory_to_borrow(channel, demands.may_write, channels), demands.alignment);
  }
  return lanes;
}

// The plans outlast the run, and must not go on naming memory that the host then frees.
void Batcher::give_back(std::span<const Lane> lanes) {
  for (auto& [rows, plan] : plans_) {
    for (const Lane& lane : lanes) plan.set_buffer(lane.channel().buffer, lane.own_rows(rows));
  }
}

BatchReport Batcher::run(const Stream& stream, std::span<const Channel> channels, const Cuts& cuts,
                         const decltype(BatchOptions::progress)& progress) {
  const std::vector<Lane> lanes = open_lanes(channels, cuts);
  stream.wait();

  BatchReport report;
  const auto goes_on = [&] {
    report.is_cancelled = progress && !progress(report.rows, cuts.rows());
    return !report.is_cancelled;
  };
  std::vector<Stage> stages;
  add_inbound_stages(tools_.device, lanes, stages);
  stages.emplace_back([&](std::uint64_t batch) {
    Recording& plan = plans_.at(cuts.size(batch));
    for (const Lane& lane : lanes) plan.set_buffer(lane.channel().buffer, lane.on_device(batch));
    const auto start = std::chrono::steady_clock::now();
    plan.replay(stream);
    stream.wait();
    report.compute_seconds +=
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return true;
  });
  add_outbound_stages(tools_.device, lanes, stages);
  stages.emplace_back([&](std::uint64_t batch) {
    for (const Lane& lane : lanes) lane.write(batch);
    report.rows += cuts.size(batch);
    ++report.batches;
    return goes_on();
  });
  try {
    if (goes_on()) run_pipeline(stages, cuts.count(), kBatchesUnderWay);
  } catch (...) {
    give_back(lanes);
    throw;
  }
  give_back(lanes);
  return report;
}

}  // namespace gantry::jobs
