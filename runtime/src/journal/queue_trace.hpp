// A queue's track in a trace. Each piece of the device's work stands between two timed marks, which
// are read once the queue has learnt by itself that the work is done. Tracing thus adds no wait,
// and takes no failure away from the caller who should hear of it.
//
// The device's clock gives each duration, and each gap since the work before. The host's clock only
// places the whole: no work starts before it was submitted, or ends after it was seen to be done.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>

#include "journal/device_trace.hpp"
#include "stream/queue.hpp"

namespace gantry::core {

class QueueTrace {
 public:
  // The driver has a trace. Destroy this once the queue is idle, and before the backend's `queue`.
  QueueTrace(const Driver& driver, void* queue, bool is_stream);

  // `submit` adds the step's work to the backend's queue.
  void on_device(Serial step, const gantry_command& command, const std::function<void()>& submit);
  void on_device(Serial step, Slice slice, const std::function<void()>& submit);
  // `work` runs on this thread, after all the steps before it have been collected.
  void on_host(const Slice& slice, const std::function<void()>& work);
  // Adds the steps up to this one, which have completed, to the trace.
  void collect(Serial completed) noexcept;

 private:
  struct Pending {
    Serial step;
    Slice slice;
    Trace::Time submitted_at;
    std::unique_ptr<Mark> start;
    std::unique_ptr<Mark> end;
  };

  std::unique_ptr<Mark> place_mark() const;
  Trace::Time between(const Mark& start, const Mark& end) const;
  void add(Pending& done);

  const Driver& driver_;
  void* const queue_;
  const std::shared_ptr<const Track> track_;

  std::mutex mutex_;  // Guards the rest.
  std::deque<Pending> pending_;
  std::unique_ptr<Mark> last_mark_;  // Null, or the end of the last work.
  Trace::Time last_mark_at_{};
  Trace::Time free_at_{};  // When the last slice ended: those of one track may not overlap.
};

}  // namespace gantry::core
