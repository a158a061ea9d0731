// Streams and events; see gantry/c/stream.h. Calls that queue work return the stream, for chaining.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "gantry/c/stream.h"
#include "gantry/launch.hpp"
#include "gantry/program.hpp"

namespace gantry {

class Graph;

class Event
    : public detail::Handle<Event, gantry_event, gantry_event_retain, gantry_event_release> {
 public:
  using Handle::Handle;

  void wait() const { check(gantry_event_wait(handle())); }
  bool query() const { return detail::result_of<bool>(gantry_event_query, handle()); }
  double seconds_since(const Event& start) const {
    return detail::result_of<double>(gantry_event_seconds_between, start.handle(), handle());
  }
};

class Stream
    : public detail::Handle<Stream, gantry_stream, gantry_stream_retain, gantry_stream_release> {
 public:
  using Handle::Handle;

  inline Device device() const;  // Defined in gantry/device.hpp.

  Buffer allocate(gantry_dtype dtype, std::uint64_t count) const {
    return detail::make<Buffer>(gantry_stream_allocate, handle(), dtype, count);
  }

  // Each argument is a Buffer, nullptr, a number, an array of numbers, Local, Bytes or a struct.
  template <typename... Values>
  const Stream& launch(const Kernel& kernel, const Range& range, const Values&... values) const {
    const std::array<gantry_argument, sizeof...(Values)> arguments{detail::to_argument(values)...};
    return launch_with(kernel, range, arguments.data(), arguments.size());
  }
  const Stream& launch(const Kernel& kernel, const Range& range, const Arguments& arguments) const {
    return launch_with(kernel, range, arguments.data(), arguments.size());
  }
  // Fails as the launch would, and generates its code, but queues nothing.
  const Stream& dry_run(const Kernel& kernel, const Range& range,
                        const Arguments& arguments) const {
    return launch_with(kernel, range, arguments.data(), arguments.size(), GANTRY_LAUNCH_DRY_RUN);
  }

  // As in `run("fft", {spectrum, {signal, {rows, n}}}, {{"inverse", "true"}})`.
  const Stream& run(const std::string& operation, const std::vector<Array>& operands,
                    const OperationOptions& options = {}) const {
    return then(detail::run_operation(gantry_stream_run, handle(), operation, operands, options));
  }
  // Queues the graph's steps, with their present arguments.
  const Stream& replay(const Graph& graph) const;  // Defined in gantry/graph.hpp.

  // The buffer comes first in both. They borrow the host's memory until the copy completes.
  template <BorrowedHostArray Host>
  const Stream& upload(const Buffer& destination, Host&& source) const {
    return then(gantry_stream_upload(handle(), destination.handle(), detail::host_array(source)));
  }
  template <BorrowedHostArray Host>
    requires WritableHostArray<Host>
  const Stream& download(const Buffer& source, Host&& destination) const {
    return then(gantry_stream_download(handle(), source.handle(), detail::host_array(destination)));
  }
  const Stream& copy(const Buffer& destination, const Buffer& source) const {
    return then(gantry_stream_copy(handle(), destination.handle(), source.handle()));
  }
  template <typename T>
  const Stream& fill(const Buffer& buffer, const T& value) const {
    const gantry_argument argument = detail::to_argument(value);
    return then(gantry_stream_fill(handle(), buffer.handle(), &argument));
  }

  // `callback` takes a `const Error*`, which is null if all went well. What it throws is reported
  // by the next wait.
  template <std::invocable<const Error*> Callback>
  const Stream& call(Callback callback) const {
    auto pending = std::make_unique<Pending<Callback>>(handle(), std::move(callback));
    check(gantry_stream_call(handle(), &Pending<Callback>::run, pending.get()));
    std::ignore = pending.release();
    return *this;
  }

  Event record() const { return detail::make<Event>(gantry_stream_record, handle(), false); }
  Event record_timed() const { return detail::make<Event>(gantry_stream_record, handle(), true); }
  const Stream& wait_for(const Event& event) const {
    return then(gantry_stream_wait_for(handle(), event.handle()));
  }
  // Holds later work until what `other` has queued so far is done.
  const Stream& wait_for(const Stream& other) const { return wait_for(other.record()); }

  void wait() const { check(gantry_stream_wait(handle())); }
  bool query() const { return detail::result_of<bool>(gantry_stream_query, handle()); }

  // See gantry/c/interop.h.
  template <typename T = std::uint64_t>
  T native(const std::string& name, bool retain = false) const {
    return from_native<T>(
        detail::result_of<std::uint64_t>(gantry_stream_native, handle(), name.c_str(), retain));
  }

 private:
  template <typename Callback>
  struct Pending {
    Pending(gantry_stream* owner, Callback function)
        : stream(owner), callback(std::move(function)) {}

    static void run(void* user_data, const gantry_error* failure) noexcept {
      const std::unique_ptr<Pending> self(static_cast<Pending*>(user_data));
      try {
        if (failure == nullptr) {
          self->callback(static_cast<const Error*>(nullptr));
        } else {
          const Error error(gantry_error_status(failure), gantry_error_message(failure));
          self->callback(&error);
        }
      } catch (...) {
        const Failure thrown = current_failure();
        gantry_stream_fail(self->stream, thrown.status, thrown.message);
      }
    }

    gantry_stream* stream;  // A stream outlives its callbacks.
    Callback callback;
  };

  const Stream& then(gantry_error* error) const {
    check(error);
    return *this;
  }
  const Stream& launch_with(const Kernel& kernel, const Range& range,
                            const gantry_argument* arguments, std::size_t count,
                            std::uint32_t flags = 0) const {
    const gantry_range converted = detail::to_range(range);
    if (range.round_up) flags |= GANTRY_LAUNCH_ROUND_UP;
    return then(
        gantry_stream_launch(handle(), kernel.handle(), &converted, flags, arguments, count));
  }
};

}  // namespace gantry
