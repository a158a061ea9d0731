// Queues are in-order command queues, and marks are markers.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "context.hpp"
#include "gantry/ir/gpu/dispatch.hpp"
#include "gantry/plugin/command.h"
#include "kernel.hpp"
#include "outcomes.hpp"

namespace gantry::opencl {

class Mark {
 public:
  Mark(const Api& api, cl_command_queue queue, Outcomes& outcomes);

  bool reached(bool wait) const;
  double seconds_since(const Mark& start) const;

 private:
  cl_ulong nanoseconds() const;

  const Api& api_;
  Outcomes& outcomes_;
  std::uint64_t commands_before_;
  Owned<cl_event> event_;
};

class Queue {
 public:
  // Takes a reference to `adopted`, or else makes a queue.
  explicit Queue(const Context& context, cl_command_queue adopted = nullptr);

  cl_command_queue handle() const { return handle_.get(); }

  void submit(std::span<const gantry_command> commands);
  void flush() const;
  void finish();
  std::unique_ptr<Mark> mark(bool /*timed*/) {
    return std::make_unique<Mark>(api_, handle(), outcomes_);
  }

  // The steps of `submit`.
  void launch(const gantry_launch_command& command);
  void copy(const gantry_copy_command& command);
  void upload(const gantry_transfer_command& command);
  void download(const gantry_transfer_command& command);
  void fill(const gantry_fill_command& command);

 private:
  void launch_portable(Kernel& kernel, const gantry_launch_command& command);
  void launch_native(const Kernel& kernel, const gantry_launch_command& command);
  void start(const Kernel& kernel, cl_uint dimensions, const std::size_t* offset,
             const std::size_t* global, const std::size_t* local);
  // These two use the twin of a pinned region.
  void write(const gantry_region& region, const void* source);
  void read(const gantry_region& region, void* destination);
  // If `region` is pinned, these copy it to its twin before a command, and back after.
  void stage_in(const gantry_region& region);
  void stage_out(const gantry_region& region);

  // Calls one of the clEnqueue functions with what lies between the queue and the wait list.
  template <typename Function, typename... Inputs>
  void enqueue(const char* action, Function* function, Inputs... inputs);

  const Api& api_;
  Owned<cl_command_queue> handle_;
  bool needs_events_;
  Outcomes outcomes_;
  ir::ArgumentBlock arguments_;
};

}  // namespace gantry::opencl
