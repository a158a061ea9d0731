#include "memory.hpp"

#include <fmt/format.h>

#include "gantry/error.hpp"

namespace gantry::opencl {
namespace {

// Here, a lack of resources is a lack of memory, unless the device no longer works at all.
void check_allocation(const Context& context, cl_int status) {
  if (status == CL_OUT_OF_RESOURCES) finish(context.api(), context.service_queue());
  check(status == CL_OUT_OF_RESOURCES ? CL_MEM_OBJECT_ALLOCATION_FAILURE : status,
        "allocate memory");
}

Owned<cl_mem> create_buffer(const Context& context, cl_mem_flags flags, std::uint64_t size) {
  const Api& api = context.api();
  cl_int status = CL_SUCCESS;
  Owned<cl_mem> buffer(
      api.clCreateBuffer(context.handle(), CL_MEM_READ_WRITE | flags, size, nullptr, &status),
      api.clReleaseMemObject);
  check_allocation(context, status);
  return buffer;
}

}  // namespace

Allocation::Allocation(const Context& context, gantry_memory_kind kind, std::uint64_t size)
    : context_(context), size_(size) {
  if (kind == GANTRY_MEMORY_DEVICE) {
    on_device_ = create_on_device();
    return;
  }
  mapped_ = create_buffer(context, CL_MEM_ALLOC_HOST_PTR, size);
  cl_int status = CL_SUCCESS;
  void* const address = context.api().clEnqueueMapBuffer(context.service_queue(), mapped_.get(),
                                                         CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                                         size, 0, nullptr, nullptr, &status);
  check_allocation(context, status);
  host_address_ = static_cast<std::byte*>(address);
}

Allocation::Allocation(const Context& context, cl_mem borrowed, std::uint64_t size)
    : context_(context), size_(size) {
  const Api& api = context.api();
  if (query<cl_context>(api.clGetMemObjectInfo, borrowed, CL_MEM_CONTEXT) != context.handle()) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT, "the memory belongs to another OpenCL context");
  }
  if (query<cl_mem_object_type>(api.clGetMemObjectInfo, borrowed, CL_MEM_TYPE) !=
      CL_MEM_OBJECT_BUFFER) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT, "the memory is not an OpenCL buffer");
  }
  if (const auto held = query<std::size_t>(api.clGetMemObjectInfo, borrowed, CL_MEM_SIZE);
      held < size) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                fmt::format("the memory has {} bytes, not {}", held, size));
  }
  const auto flags = query<cl_mem_flags>(api.clGetMemObjectInfo, borrowed, CL_MEM_FLAGS);
  // A driver may work on the host's memory in place, and portable kernels move 16 bytes at once.
  const void* const in_place = query<void*>(api.clGetMemObjectInfo, borrowed, CL_MEM_HOST_PTR);
  if ((flags & CL_MEM_USE_HOST_PTR) != 0 && reinterpret_cast<std::uintptr_t>(in_place) % 16 != 0) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                fmt::format("memory made with CL_MEM_USE_HOST_PTR must be aligned to 16 bytes, "
                            "but it starts at {}",
                            in_place));
  }
  if ((flags & CL_MEM_READ_ONLY) != 0) kernel_access_ = GANTRY_ACCESS_READ;
  if ((flags & CL_MEM_WRITE_ONLY) != 0) kernel_access_ = GANTRY_ACCESS_WRITE;
  check(api.clRetainMemObject(borrowed), "retain the memory");
  on_device_ = {borrowed, api.clReleaseMemObject};
}

Allocation::~Allocation() {
  if (host_address_ == nullptr) return;
  const Api& api = context_.api();
  api.clEnqueueUnmapMemObject(context_.service_queue(), mapped_.get(), host_address_, 0, nullptr,
                              nullptr);
  api.clFinish(context_.service_queue());
}

cl_mem Allocation::buffer() {
  if (host_address_ == nullptr) return on_device_.get();
  const std::lock_guard lock(twin_mutex_);
  if (!on_device_) on_device_ = create_on_device();
  return on_device_.get();
}

// The host may have lent a sub-buffer, which can have none of its own.
Owned<cl_mem> Allocation::sub_buffer(std::uint64_t offset, std::uint64_t size) {
  const Api& api = context_.api();
  auto* const parent = query<cl_mem>(api.clGetMemObjectInfo, buffer(), CL_MEM_ASSOCIATED_MEMOBJECT);
  const cl_buffer_region part{
      query<std::size_t>(api.clGetMemObjectInfo, buffer(), CL_MEM_OFFSET) + offset, size};
  return create("make a sub-buffer", api.clReleaseMemObject, api.clCreateSubBuffer,
                parent != nullptr ? parent : buffer(), 0, CL_BUFFER_CREATE_TYPE_REGION, &part);
}

// Some drivers find the memory only at its first use, so this uses it.
Owned<cl_mem> Allocation::create_on_device() const {
  Owned<cl_mem> buffer = create_buffer(context_, 0, size_);
  const char byte = 0;
  check_allocation(
      context_, context_.api().clEnqueueWriteBuffer(context_.service_queue(), buffer.get(), CL_TRUE,
                                                    0, 1, &byte, 0, nullptr, nullptr));
  // A blocking write may return before it lands, and must not land on another queue's data.
  check_allocation(context_, context_.api().clFinish(context_.service_queue()));
  return buffer;
}

}  // namespace gantry::opencl
