// What users hold of a queue and of its marks. Each keeps the device open.
#pragma once

#include <memory>

#include "gantry/c/stream.h"
#include "memory/block.hpp"
#include "object.hpp"
#include "stream/queue.hpp"

namespace gantry::core {

class Buffer;
class Device;
class Event;

// Something whose destructor waits for a queue. A queue's worker cannot do that, so when a callback
// lets go of the last reference, another thread takes over.
class QueueOwner : public Object {
 protected:
  using Object::Object;

  void dispose() noexcept override;
};

// What a stream checks of a copy and of a fill.
void check_copy(const Buffer& destination, const Buffer& source);
gantry_fill_command checked_fill(const Device& device, const Buffer& buffer,
                                 const gantry_argument& value);

class Stream final : public gantry_stream, public QueueOwner {
 public:
  // `host_queue` is as for Device::open_queue. The default stream is a part of its device.
  Stream(Device& device, const gantry_native_handles* host_queue, bool is_default);
  ~Stream() override;

  Device& device() const { return device_; }
  Queue& queue() const { return *queue_; }

  // Call it for each block, which may be null, before queueing work that uses it.
  void admit(const Block* block) const {
    check_has_memory(block);
    if (block != nullptr && block->inherited.queue) queue_->follow(block->inherited);
  }

  // `direction` is an upload or a download.
  void transfer(gantry_command_kind direction, Buffer& buffer, const gantry_host_array& array);
  void copy(Buffer& destination, Buffer& source);
  void fill(Buffer& buffer, const gantry_argument& value);
  void call(gantry_host_callback callback, void* user_data);
  void wait_for(Event& event);
  void wait();

 private:
  const Driver& driver() const;
  void submit_transfer(gantry_command_kind direction, const Buffer& buffer, void* host,
                       Queue::Resources resources);

  Device& device_;
  Ref<Device> keep_device_;
  std::shared_ptr<Queue> queue_;
};

class Event final : public gantry_event, public Object {
 public:
  Event(Stream& stream, bool timed) : stream_(stream), mark_(stream.queue().mark(timed)) {}

  void wait() const;
  bool query() const { return stream_->queue().query(*mark_); }
  double seconds_since(const Event& start) const;

  const Stream& stream() const { return *stream_; }

 private:
  Ref<Stream> stream_;
  std::shared_ptr<Mark> mark_;
};

}  // namespace gantry::core
