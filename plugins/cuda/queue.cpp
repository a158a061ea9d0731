#include "queue.hpp"

#include <fmt/format.h>

#include <array>
#include <cstring>

#include "gantry/sdk/device.hpp"
#include "memory.hpp"
#include "native.hpp"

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

void Queue::launch(const gantry_launch_command& command) {
  const auto& kernel = *static_cast<const Kernel*>(command.kernel);
  if (kernel.interface()) return launch_portable(kernel, command);
  launch_native(kernel, command);
}

void Queue::launch_portable(const Kernel& kernel, const gantry_launch_command& command) {
  const ir::KernelInterface& interface = *kernel.interface();
  const auto dispatch = [&](const std::array<std::uint32_t, 3>& groups) {
    argument_addresses_.clear();
    for (const ir::Slot& slot : interface.slots) {
      argument_addresses_.push_back(arguments_.data() + slot.offset);
    }
    launch_grid(kernel, groups, command.range, arguments_.dynamic_local_size());
  };
  arguments_.for_each_dispatch(interface, command, address_of, 0, dispatch);
}

void Queue::launch_native(const Kernel& kernel, const gantry_launch_command& command) {
  const std::uint32_t count = command.argument_count - 1;  // The last is dynamic shared memory.
  native_pointers_.resize(count);
  argument_addresses_.resize(count);
  for (std::uint32_t i = 0; i < count; ++i) {
    const auto& [region, value] = command.arguments[i];
    native_pointers_[i] = value == nullptr && region.allocation != nullptr ? address_of(region) : 0;
    argument_addresses_[i] = value != nullptr ? const_cast<void*>(value) : &native_pointers_[i];
  }
  launch_grid(kernel, native_grid(command.range), command.range,
              command.arguments[count].region.size);
}

void Queue::launch_grid(const Kernel& kernel, const std::array<std::uint32_t, 3>& groups,
                        const gantry_range& range, std::uint64_t shared_size) {
  if (shared_size > kernel.max_dynamic_shared_size()) {
    throw Error(GANTRY_ERROR_UNSUPPORTED,
                fmt::format("the launch needs {} bytes of dynamic shared memory, with padding, and "
                            "the GPU has {} left for this kernel",
                            shared_size, kernel.max_dynamic_shared_size()));
  }
  driver_.check(
      driver_.cuLaunchKernel(kernel.function(), groups[0], groups[1], groups[2], range.local[0],
                             range.local[1], range.local[2], static_cast<unsigned>(shared_size),
                             stream_, argument_addresses_.data(), nullptr),
      "launch the kernel");
}

void Queue::copy(const gantry_copy_command& command) const {
  copy_bytes(address_of(command.destination), address_of(command.source), command.source.size);
}

void Queue::upload(const gantry_transfer_command& command) const {
  copy_bytes(address_of(command.region), reinterpret_cast<CUdeviceptr>(command.host),
             command.region.size);
}

void Queue::download(const gantry_transfer_command& command) const {
  copy_bytes(reinterpret_cast<CUdeviceptr>(command.host), address_of(command.region),
             command.region.size);
}

// Host and device share one address space, so the driver knows where each end is.
void Queue::copy_bytes(CUdeviceptr destination, CUdeviceptr source, std::uint64_t size) const {
  driver_.check(driver_.cuMemcpyAsync(destination, source, size, stream_), "copy memory");
}

void Queue::fill(const gantry_fill_command& command) const {
  // A pattern that repeats itself, such as zero, is a shorter one.
  std::size_t width = command.pattern_size;
  while (width > 4 && std::memcmp(command.pattern, command.pattern + width / 2, width / 2) == 0) {
    width /= 2;
  }
  std::array<std::uint32_t, 4> words{};
  std::memcpy(words.data(), command.pattern, width);
  const CUdeviceptr start = address_of(command.region);
  const std::size_t count = command.region.size / width;

  const auto check = [&](CUresult result) { driver_.check(result, "fill memory"); };
  switch (width) {
    case 1: return check(driver_.cuMemsetD8Async(start, words[0], count, stream_));
    case 2: return check(driver_.cuMemsetD16Async(start, words[0], count, stream_));
    case 4: return check(driver_.cuMemsetD32Async(start, words[0], count, stream_));
    default:
      // The driver sets 4 bytes at most, so each word is a column in rows of the pattern's width.
      for (std::size_t i = 0; i < width / 4; ++i) {
        check(driver_.cuMemsetD2D32Async(start + 4 * i, width, words[i], 1, count, stream_));
      }
  }
}

}  // namespace gantry::cuda
