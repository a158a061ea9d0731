#include "queue.hpp"

#include "gantry/sdk/device.hpp"

namespace gantry::cuda {

Mark::Mark(const Context& context, CUstream stream, bool timed)
    : context_(context), event_(context, context.driver().cuEventDestroy) {
  const Context::Scope cuda(context_);
  cuda->check(cuda->cuEventCreate(event_.out(), timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING),
              "create an event");
  cuda->check(cuda->cuEventRecord(event_.get(), stream), "record an event");
}

bool Mark::reached(bool wait) const {
  const Context::Scope cuda(context_);
  const CUresult result = (wait ? cuda->cuEventSynchronize : cuda->cuEventQuery)(event_.get());
  if (result == CUDA_ERROR_NOT_READY) return false;
  cuda->check(result, "finish the queued work");
  return true;
}

double Mark::seconds_since(const Mark& start) const {
  const Context::Scope cuda(context_);
  float milliseconds = 0;
  cuda->check(cuda->cuEventElapsedTime(&milliseconds, start.event_.get(), event_.get()),
              "time two events");
  return milliseconds / 1000.0;
}

Queue::Queue(const Context& context)
    : context_(context), driver_(context.driver()), created_(context, driver_.cuStreamDestroy) {
  const Context::Scope cuda(context_);
  // Non-blocking: it neither waits for the host's default stream nor holds that up.
  cuda->check(cuda->cuStreamCreate(created_.out(), CU_STREAM_NON_BLOCKING), "create a stream");
  stream_ = created_.get();
}

Queue::Queue(const Context& context, CUstream adopted)
    : context_(context), driver_(context.driver()), created_(context, nullptr), stream_(adopted) {
  if (adopted == CU_STREAM_PER_THREAD) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                "the per-thread default stream cannot be adopted: Gantry uses a stream from "
                "several threads");
  }
  const Context::Scope cuda(context_);
  CUcontext owner = nullptr;
  cuda->check(cuda->cuStreamGetCtx(adopted, &owner), "find the stream's context");
  if (owner != context_.handle()) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT, "the stream belongs to another CUDA context");
  }
}

void Queue::submit(std::span<const gantry_command> commands) {
  const Context::Scope current(context_);
  for (const gantry_command& command : commands) sdk::dispatch(command, *this);
}

void Queue::finish() const {
  const Context::Scope cuda(context_);
  cuda->check(cuda->cuStreamSynchronize(stream_), "finish the queued work");
}

void Queue::issue(const CUDA_KERNEL_NODE_PARAMS& launch, bool /*may_start_early*/) {
  driver_.check(
      driver_.cuLaunchKernel(launch.func, launch.gridDimX, launch.gridDimY, launch.gridDimZ,
                             launch.blockDimX, launch.blockDimY, launch.blockDimZ,
                             launch.sharedMemBytes, stream_, launch.kernelParams, nullptr),
      "launch the kernel");
}

void Queue::issue(const Copy& copy) {
  driver_.check(driver_.cuMemcpyAsync(copy.destination, copy.source, copy.size, stream_),
                "copy memory");
}

void Queue::issue(const CUDA_MEMSET_NODE_PARAMS& fill) {
  const auto& [start, pitch, value, element_size, width, height] = fill;
  const auto check = [&](CUresult result) { driver_.check(result, "fill memory"); };
  if (height > 1)
    return check(driver_.cuMemsetD2D32Async(start, pitch, value, width, height, stream_));
  switch (element_size) {
    case 1: return check(driver_.cuMemsetD8Async(start, value, width, stream_));
    case 2: return check(driver_.cuMemsetD16Async(start, value, width, stream_));
    default: return check(driver_.cuMemsetD32Async(start, value, width, stream_));
  }
}

}  // namespace gantry::cuda
