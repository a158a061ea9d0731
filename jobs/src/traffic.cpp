#include "traffic.hpp"

#include <algorithm>

#include "frame.hpp"

namespace gantry::jobs {
namespace {

bool share_bytes(std::span<const std::byte> one, std::span<const std::byte> other) {
  return to_native(one.data()) < to_native(other.data()) + other.size() &&
         to_native(other.data()) < to_native(one.data()) + one.size();
}

void add_copies(const Device& device, std::span<const Lane> lanes,
                void (Lane::*copy)(const Stream&, std::uint64_t) const,
                std::vector<Stage>& stages) {
  if (std::ranges::none_of(lanes, &Lane::needs_copies)) return;
  stages.emplace_back([lanes, copy, stream = device.create_stream()](std::uint64_t batch) {
    for (const Lane& lane : lanes) (lane.*copy)(stream, batch);
    stream.wait();
    return true;
  });
}

}  // namespace

std::span<const std::byte> memory_to_borrow(const Channel& channel, bool steps_may_write,
                                            std::span<const Channel> channels) {
  if (channel.read && steps_may_write) return {};
  const auto memory = channel.read ? channel.source_memory : channel.sink_memory;
  // The host may have results take the place of their inputs, which only copies keep apart.
  int users = 0;
  for (const Channel& other : channels) {
    for (const auto& end : {other.source_memory, other.sink_memory})
      users += share_bytes(memory, end) ? 1 : 0;
  }
  return users == 1 ? memory : std::span<const std::byte>();
}

Lane::Lane(const Device& device, const Channel& channel, const ArrayLayout& largest,
           const Cuts& cuts)
    : device_(device),
      channel_(channel),
      cuts_(cuts),
      dtype_(largest.dtype),
      row_size_(element_count(largest) / std::max<std::uint64_t>(largest.shape.front(), 1)) {
  // The processor computes on the host's memory, so it needs only one ring.
  const bool is_shared = device.info().kind == GANTRY_DEVICE_CPU && !device.info().is_software;
  for (std::size_t i = 0; i < kBatchesUnderWay; ++i) {
    host_[i] = device.allocate(dtype_, element_count(largest), GANTRY_MEMORY_PINNED);
    on_device_[i] = is_shared ? host_[i] : device.allocate(dtype_, element_count(largest));
  }
}

void Lane::borrow(std::span<const std::byte> memory, std::uint32_t alignment) {
  if (device_.backend() != "cpu" || memory.size() < cuts_.rows() * row_size_ * size_of(dtype_))
    return;
  borrowed_ = memory;
  alignment_ = alignment;
}

Buffer Lane::part(const Ring& ring, std::uint64_t batch) const {
  return ring[batch % ring.size()].view(0, cuts_.size(batch) * row_size_);
}

std::byte* Lane::borrowed_address(std::uint64_t batch) const {
  if (borrowed_.empty()) return nullptr;
  const std::byte* start =
      borrowed_.data() + (cuts_.first_row(batch) * row_size_ * size_of(dtype_));
  // A source's memory is borrowed only if nothing writes to it.
  return to_native(start) % alignment_ == 0 ? const_cast<std::byte*>(start) : nullptr;
}

Buffer Lane::on_device(std::uint64_t batch) const {
  std::byte* const address = borrowed_address(batch);
  if (address == nullptr) return part(on_device_, batch);
  return device_.wrap({{"pointer", address}}, dtype_, cuts_.size(batch) * row_size_);
}

std::span<std::byte> Lane::on_host(std::uint64_t batch) const {
  const Buffer rows = part(host_, batch);
  std::byte* const address = borrowed_address(batch);
  return {address != nullptr ? address : static_cast<std::byte*>(rows.host_address()),
          rows.bytes()};
}

void Lane::read(std::uint64_t batch) const {
  if (channel_.read) channel_.read(cuts_.first_row(batch), on_host(batch));
}

void Lane::upload(const Stream& stream, std::uint64_t batch) const {
  if (channel_.read) stream.copy(part(on_device_, batch), part(host_, batch));
}

void Lane::download(const Stream& stream, std::uint64_t batch) const {
  if (channel_.write) stream.copy(part(host_, batch), part(on_device_, batch));
}

void Lane::write(std::uint64_t batch) const {
  if (channel_.write) channel_.write(cuts_.first_row(batch), on_host(batch));
}

void add_inbound_stages(const Device& device, std::span<const Lane> lanes,
                        std::vector<Stage>& stages) {
  if (std::ranges::none_of(lanes, [](const Lane& lane) { return bool(lane.channel().read); }))
    return;
  stages.emplace_back([lanes](std::uint64_t batch) {
    for (const Lane& lane : lanes) lane.read(batch);
    return true;
  });
  add_copies(device, lanes, &Lane::upload, stages);
}

void add_outbound_stages(const Device& device, std::span<const Lane> lanes,
                         std::vector<Stage>& stages) {
  add_copies(device, lanes, &Lane::download, stages);
}

}  // namespace gantry::jobs
