#include "stream/stream.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "api/boundary.hpp"
#include "device/device.hpp"
#include "device/process.hpp"
#include "launch/number.hpp"
#include "memory/buffer.hpp"
#include "stream/command.hpp"
#include "stream/staging.hpp"

namespace gantry::core {
namespace {

[[noreturn]] void refuse_fill(const Buffer& buffer, const gantry_argument& value,
                              std::string_view reason) {
  throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
              fmt::format("cannot fill {} bytes of {} with {}: {}", buffer.bytes(),
                          name_of(buffer.dtype()), describe_argument(value), reason));
}

void repeat_pattern(const gantry_fill_command& fill, std::byte* start) {
  std::memcpy(start, fill.pattern, fill.pattern_size);
  for (std::uint64_t done = fill.pattern_size; done < fill.region.size; done *= 2) {
    std::memcpy(start + done, start, std::min(done, fill.region.size - done));
  }
}

Queue::Label label_of(gantry_command_kind direction, std::uint64_t bytes) {
  return {direction == GANTRY_COMMAND_UPLOAD ? "upload" : "download", bytes};
}

}  // namespace

void check_copy(const Buffer& destination, const Buffer& source) {
  destination.check_matches(source.bytes(), source.dtype(), "the source");
  if (overlap(destination, source) == Overlap::Yes) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT, "the source and the destination of a copy overlap");
  }
}

gantry_fill_command checked_fill(const Device& device, const Buffer& buffer,
                                 const gantry_argument& value) {
  buffer.check_on(device);
  gantry_fill_command fill{.struct_size = sizeof fill, .region = buffer.region()};
  const gantry_dtype scalar =
      buffer.dtype() == GANTRY_DTYPE_NONE ? GANTRY_DTYPE_UINT8 : scalar_of(buffer.dtype());
  const auto numbers = count_numbers(value);
  std::uint64_t size =
      value.kind == GANTRY_ARGUMENT_BYTES && value.data != nullptr ? value.size : 0;
  if (numbers && *numbers != 0 && *numbers <= sizeof fill.pattern) {
    size = std::max(*numbers * size_of(scalar), size_of(buffer.dtype()));
  }
  if (!std::has_single_bit(size) || size > sizeof fill.pattern) {
    refuse_fill(buffer, value,
                "it takes numbers or bytes that make a pattern of 1, 2, 4, 8 or 16 bytes");
  }
  if (fill.region.offset % size != 0 || fill.region.size % size != 0) {
    refuse_fill(buffer, value, "the pattern's size must divide the buffer's size and offset");
  }
  fill.pattern_size = static_cast<std::uint32_t>(size);
  if (!numbers) std::memcpy(fill.pattern, value.data, size);
  for (std::uint64_t i = 0; i < numbers.value_or(0); ++i) {
    if (!store_number(number_at(value, i), scalar, fill.pattern + i * size_of(scalar))) {
      refuse_fill(buffer, value, fmt::format("it does not fit {}", name_of(scalar)));
    }
  }
  return fill;
}

void QueueOwner::dispose() noexcept {
  if (Queue::is_worker_thread()) {
    process::run_detached([this] { delete this; });
  } else {
    delete this;
  }
}

Stream::Stream(Device& device, const gantry_native_handles* host_queue, bool is_default)
    : QueueOwner(is_default ? &device : nullptr),
      device_(device),
      keep_device_(is_default ? Ref<Device>() : Ref(device)),
      queue_(device.open_queue(host_queue)) {}

Stream::~Stream() {
  if (driver().may_clean_up()) device_.close_queue(*queue_);
}

const Driver& Stream::driver() const { return device_.driver(); }

void Stream::transfer(gantry_command_kind direction, Buffer& buffer,
                      const gantry_host_array& array) {
  buffer.check_on(device_);
  buffer.check_matches(array);
  if (buffer.bytes() == 0) return;
  admit(buffer.block());
  const std::array<Resource*, 1> resources{buffer.block()};
  if (buffer.kind() != GANTRY_MEMORY_HOST) {
    return submit_transfer(direction, buffer, array.data, resources);
  }
  void* from = array.data;
  void* to = buffer.host_address();
  if (direction == GANTRY_COMMAND_DOWNLOAD) std::swap(from, to);
  queue_->call([=](const Error*) { std::memmove(to, from, array.bytes); }, resources,
               label_of(direction, array.bytes));
}

void Stream::submit_transfer(gantry_command_kind direction, const Buffer& buffer, void* host,
                             Queue::Resources resources) {
  const gantry_transfer_command command{sizeof command, buffer.region(), host};
  if (buffer.host_address() != nullptr || !is_worth_staging(driver(), device_.pool(), command)) {
    return queue_->submit(command_of(direction, command), resources);
  }
  queue_->call([&device = device_, direction,
                command](const Error*) { device.transfer_now(direction, command); },
               resources, label_of(direction, buffer.bytes()));
}

void Stream::copy(Buffer& destination, Buffer& source) {
  check_copy(destination, source);
  if (source.bytes() == 0) return;
  const gantry_region to = destination.region();
  const gantry_region from = source.region();
  const bool is_local = &destination.device() == &device_ && &source.device() == &device_;
  admit(destination.block());
  admit(source.block());
  const std::array<Resource*, 2> resources{destination.block(), source.block()};
  const bool is_to_host = destination.kind() == GANTRY_MEMORY_HOST;
  const bool is_from_host = source.kind() == GANTRY_MEMORY_HOST;
  if (!is_local || (is_to_host && is_from_host)) {
    destination.driver().check_usable();
    source.driver().check_usable();
    // The references keep other devices open, which know nothing of this queue.
    queue_->call(
        [into = Ref(destination), out_of = Ref(source)](const Error*) { into->copy_now(*out_of); },
        resources, {"copy", source.bytes()});
  } else if (is_to_host) {
    submit_transfer(GANTRY_COMMAND_DOWNLOAD, source, destination.host_address(), resources);
  } else if (is_from_host) {
    submit_transfer(GANTRY_COMMAND_UPLOAD, destination, source.host_address(), resources);
  } else {
    const gantry_copy_command command{sizeof command, to, from};
    queue_->submit(command_of(command), resources);
  }
}

void Stream::fill(Buffer& buffer, const gantry_argument& value) {
  const gantry_fill_command command = checked_fill(device_, buffer, value);
  if (buffer.bytes() == 0) return;
  admit(buffer.block());
  const std::array<Resource*, 1> resources{buffer.block()};
  if (buffer.kind() != GANTRY_MEMORY_HOST) return queue_->submit(command_of(command), resources);
  queue_->call(
      [command, start = buffer.host_address()](const Error*) { repeat_pattern(command, start); },
      resources, {"fill", buffer.bytes()});
}

void Stream::call(gantry_host_callback callback, void* user_data) {
  queue_->call([callback, user_data](const Error* failure) {
    if (failure == nullptr) return callback(user_data, nullptr);
    const gantry_error error{failure->status(), failure->what()};
    callback(user_data, &error);
  });
}

void Stream::wait_for(Event& event) {
  if (&event.stream() == this) return;
  if (!event.query()) {
    return queue_->call([awaited = Ref(event)](const Error*) { awaited->wait(); }, {},
                        {"wait for an event"});
  }
  if (const auto failure = failure_of([&] { event.wait(); })) queue_->fail(*failure);
}

void Stream::wait() {
  const auto failure = failure_of([&] { queue_->wait(); });
  device_.reclaim();
  if (failure) throw Error(*failure);
}

void Event::wait() const {
  stream_->queue().wait_until(*mark_);
  stream_->device().reclaim();
}

double Event::seconds_since(const Event& start) const {
  const Driver& driver = stream_->device().driver();
  if (const Driver& other = start.stream_->device().driver(); &other != &driver) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                "the first event is on " + driver.explain_other(other));
  }
  if (!mark_->is_timed || !start.mark_->is_timed) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT, "both events must have been recorded as timed");
  }
  start.wait();
  wait();
  return seconds_between(*start.mark_, *mark_);
}

}  // namespace gantry::core
