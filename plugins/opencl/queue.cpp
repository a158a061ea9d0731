#include "queue.hpp"

#include <algorithm>
#include <array>

#include "gantry/sdk/device.hpp"
#include "memory.hpp"

namespace gantry::opencl {
namespace {

Owned<cl_command_queue> share_queue(const Context& context, cl_command_queue queue) {
  const Api& api = context.api();
  if (query<cl_context>(api.clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT) != context.handle() ||
      query<cl_device_id>(api.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE) != context.device()) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                "the queue belongs to another OpenCL context or device");
  }
  const auto properties =
      query<cl_command_queue_properties>(api.clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
  if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                "an out-of-order queue cannot be adopted: a stream runs its work in order");
  }
  check(api.clRetainCommandQueue(queue), "retain the queue");
  return {queue, api.clReleaseCommandQueue};
}

Owned<cl_event> enqueue_marker(const Api& api, cl_command_queue queue) {
  cl_event event = nullptr;
  check(api.clEnqueueMarkerWithWaitList(queue, 0, nullptr, &event), "record an event");
  return {event, api.clReleaseEvent};
}

}  // namespace

Mark::Mark(const Api& api, cl_command_queue queue, Outcomes& outcomes)
    : api_(api),
      outcomes_(outcomes),
      commands_before_(outcomes.count()),
      event_(enqueue_marker(api, queue)) {
  check(api.clFlush(queue), "start the queued work");
}

bool Mark::reached(bool wait) const {
  cl_event event = event_.get();
  if (wait) check(api_.clWaitForEvents(1, &event), "finish the queued work");
  const auto status = query<cl_int>(api_.clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
  if (status > CL_COMPLETE) return false;
  outcomes_.check_first(commands_before_);
  if (status != CL_COMPLETE) fail_work(status);
  return true;
}

double Mark::seconds_since(const Mark& start) const {
  return static_cast<double>(static_cast<cl_long>(nanoseconds() - start.nanoseconds())) * 1e-9;
}

cl_ulong Mark::nanoseconds() const {
  cl_ulong time = 0;
  const cl_int status = api_.clGetEventProfilingInfo(event_.get(), CL_PROFILING_COMMAND_END,
                                                     sizeof time, &time, nullptr);
  if (status == CL_PROFILING_INFO_NOT_AVAILABLE) {
    throw Error(GANTRY_ERROR_UNSUPPORTED,
                "events are timed only on a queue that was made with CL_QUEUE_PROFILING_ENABLE");
  }
  check(status, "time an event");
  return time;
}

// On NVIDIA's driver a failure ends the context, so clFinish reports it, and events only cost time.
Queue::Queue(const Context& context, cl_command_queue adopted)
    : api_(context.api()),
      handle_(adopted ? share_queue(context, adopted)
                      : context.create_queue(CL_QUEUE_PROFILING_ENABLE)),
      needs_events_(context.platform() != GANTRY_PLATFORM_NVIDIA),
      outcomes_(api_) {}

template <typename Function, typename... Inputs>
void Queue::enqueue(const char* action, Function* function, Inputs... inputs) {
  cl_event event = nullptr;
  check(function(handle(), inputs..., 0, nullptr, needs_events_ ? &event : nullptr), action);
  if (needs_events_) outcomes_.add(event);
}

void Queue::submit(std::span<const gantry_command> commands) {
  for (const gantry_command& command : commands) sdk::dispatch(command, *this);
}

void Queue::flush() const { check(api_.clFlush(handle()), "start the queued work"); }

void Queue::finish() {
  const std::uint64_t submitted = outcomes_.count();
  opencl::finish(api_, handle());
  outcomes_.settle_first(submitted);
}

void Queue::launch(const gantry_launch_command& command) {
  auto& kernel = *static_cast<Kernel*>(command.kernel);
  const std::span arguments(command.arguments, command.argument_count);
  for (const gantry_launch_argument& argument : arguments) stage_in(argument.region);
  if (const auto lock = kernel.lock(); kernel.signature()) {
    launch_portable(kernel, command);
  } else {
    launch_native(kernel, command);
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (kernel.info().parameters[i]->access & GANTRY_ACCESS_WRITE) stage_out(arguments[i].region);
  }
}

void Queue::launch_portable(Kernel& kernel, const gantry_launch_command& command) {
  kernel.check_access(command);
  const std::uint32_t* const sizes = command.range.local;
  const std::array<std::size_t, 3> local{sizes[0], sizes[1], sizes[2]};
  const auto dispatch = [&](const std::array<std::uint32_t, 3>& groups) {
    const std::array global{groups[0] * local[0], groups[1] * local[1], groups[2] * local[2]};
    kernel.set_portable_arguments(command, arguments_);
    start(kernel, 3, nullptr, global.data(), local.data());
  };
  const auto offset_of = [](const gantry_region& region) { return region.offset; };
  arguments_.for_each_dispatch(kernel.signature()->interface, command, offset_of, 0, dispatch);
}

void Queue::launch_native(const Kernel& kernel, const gantry_launch_command& command) {
  const gantry_range& range = command.range;
  const std::array<std::size_t, 3> local{range.local[0], range.local[1], range.local[2]};
  const std::vector<Owned<cl_mem>> views = kernel.set_native_arguments(command);
  start(kernel, range.dimensions, range.offset, range.global, local.data());
}

void Queue::start(const Kernel& kernel, cl_uint dimensions, const std::size_t* offset,
                  const std::size_t* global, const std::size_t* local) try {
  enqueue("launch the kernel", api_.clEnqueueNDRangeKernel, kernel.handle(), dimensions, offset,
          global, local);
} catch (const Error&) {
  kernel.check_local_memory();  // The driver tells of too much as it tells of a lost device.
  throw;
}

void Queue::copy(const gantry_copy_command& command) {
  const gantry_region& destination = command.destination;
  const gantry_region& source = command.source;
  if (std::byte* const pinned = pinned_address(source)) {
    upload({.region = destination, .host = pinned});
  } else if (std::byte* const target = pinned_address(destination)) {
    read(source, target);
  } else {
    enqueue("copy memory", api_.clEnqueueCopyBuffer, buffer_of(source), buffer_of(destination),
            source.offset, destination.offset, source.size);
  }
}

void Queue::upload(const gantry_transfer_command& command) {
  write(command.region, command.host);
  stage_out(command.region);
}

void Queue::download(const gantry_transfer_command& command) {
  stage_in(command.region);
  read(command.region, command.host);
}

void Queue::fill(const gantry_fill_command& command) {
  const gantry_region& region = command.region;
  const auto fill_part = [&](cl_mem buffer, std::uint64_t offset, std::uint64_t size) {
    enqueue("fill memory", api_.clEnqueueFillBuffer, buffer, command.pattern, command.pattern_size,
            offset, size);
  };
  // On NVIDIA's driver, work queued behind single fills of over 4 GiB has given zeros and no error.
  constexpr std::uint64_t kWindow = std::uint64_t{1} << 30;
  const std::uint64_t end = region.offset + region.size;
  if (end < 2 * kWindow) {
    fill_part(buffer_of(region), region.offset, region.size);
  } else {
    for (std::uint64_t first = region.offset / kWindow * kWindow; first < end; first += kWindow) {
      const std::uint64_t size = std::min(end - first, kWindow);
      const std::uint64_t skipped = std::max(region.offset, first) - first;
      fill_part(allocation_of(region)->sub_buffer(first, size).get(), skipped, size - skipped);
    }
  }
  stage_out(region);
}

void Queue::write(const gantry_region& region, const void* source) {
  enqueue("copy to the device", api_.clEnqueueWriteBuffer, buffer_of(region), CL_FALSE,
          region.offset, region.size, source);
}

void Queue::read(const gantry_region& region, void* destination) {
  enqueue("copy from the device", api_.clEnqueueReadBuffer, buffer_of(region), CL_FALSE,
          region.offset, region.size, destination);
}

void Queue::stage_in(const gantry_region& region) {
  if (std::byte* const pinned = pinned_address(region); pinned && region.size != 0) {
    write(region, pinned);
  }
}

void Queue::stage_out(const gantry_region& region) {
  if (std::byte* const pinned = pinned_address(region); pinned && region.size != 0) {
    read(region, pinned);
  }
}

}  // namespace gantry::opencl
