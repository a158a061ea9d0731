#include "kernel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "gantry/error.hpp"
#include "gantry/sdk/rounding.hpp"
#include "memory.hpp"

namespace gantry::opencl {
namespace {

bool is_same_region(const gantry_region& a, const gantry_region& b) {
  return a.allocation == b.allocation && a.offset == b.offset && a.size == b.size;
}

}  // namespace

Kernel::Kernel(const Context& context, std::shared_ptr<const Program> program,
               const std::string& symbol, const gantry_kernel_info& info,
               std::optional<Signature> signature)
    : context_(context),
      info_(info),
      signature_(std::move(signature)),
      program_(std::move(program)),
      handle_(program_->create_kernel(symbol)) {
  if (!signature_) return;
  const ir::KernelInterface& interface = signature_->interface;
  buffer_ids_.resize(interface.slots.size());
  if (!interface.constants.empty()) {
    constants_ = store(interface.constants, "store the kernel's constants");
  }
}

std::uint32_t Kernel::find_max_group_size() const {
  auto most = property<std::size_t>(CL_KERNEL_WORK_GROUP_SIZE);
  // NVIDIA's driver states a limit of 256 even for a kernel that it built for larger groups.
  if (context_.platform() == GANTRY_PLATFORM_NVIDIA) {
    const auto [x, y, z] = property<std::array<std::size_t, 3>>(CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    most = std::max(most, x * y * z);
  }
  return std::min<std::size_t>(most, signature_ ? signature_->max_group_size : UINT32_MAX);
}

void Kernel::check_access(const gantry_launch_command& launch) const {
  for (std::uint32_t i = 0; i < launch.argument_count; ++i) {
    const Allocation* const allocation = allocation_of(launch.arguments[i].region);
    if (allocation == nullptr) continue;
    const std::uint32_t forbidden = info_.parameters[i]->access & ~allocation->kernel_access();
    if (forbidden == 0) continue;
    const bool writes = forbidden == GANTRY_ACCESS_WRITE;
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                fmt::format("kernel '{}' may {} '{}', whose memory was made with {}", info_.name,
                            writes ? "write" : "read", info_.parameters[i]->name,
                            writes ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY"));
  }
}

void Kernel::check_local_memory() const {
  const auto needed = property<cl_ulong>(CL_KERNEL_LOCAL_MEM_SIZE);
  const auto limit = context_.device_property<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE);
  if (needed <= limit) return;
  throw Error(
      GANTRY_ERROR_UNSUPPORTED,
      fmt::format("kernel '{}' needs {} bytes of local memory, with padding, and the device has {}",
                  info_.name, needed, limit));
}

void Kernel::set_portable_arguments(const gantry_launch_command& launch, ir::ArgumentBlock& block) {
  const ir::KernelInterface& interface = signature_->interface;
  cl_uint index = 0;
  for (const ir::Slot& slot : interface.slots) {
    if (!is_buffer(slot)) continue;
    const bool is_own = slot.source == ir::Slot::Source::Constants;
    const std::uint64_t id = is_own ? 0 : id_of(launch.arguments[slot.index].region);
    if (buffer_ids_[index] != id) {
      buffer_ids_[index].reset();
      set(index, is_own ? constants_.get() : buffer_of(launch.arguments[slot.index].region));
      buffer_ids_[index] = id;
    }
    ++index;
  }
  if (const std::size_t size = align_up(interface.block_size, 8); size != 0) {
    set_block(index++, {reinterpret_cast<const char*>(block.data()), size});
  }
  const auto local_size = std::max<std::uint64_t>(block.dynamic_local_size(), ir::kLocalAlignment);
  if (interface.has_dynamic_block && dynamic_local_size_ != local_size) {
    dynamic_local_size_ = 0;
    set(index, local_size, nullptr);
    dynamic_local_size_ = local_size;
  }
}

void Kernel::set_block(cl_uint index, std::string_view bytes) {
  if (block_ == bytes) return;
  block_.clear();
  if (signature_->has_block_in_memory) {
    // The driver keeps the earlier one for as long as queued launches use it.
    block_buffer_ = store(bytes, "store the kernel's arguments");
    set(index, block_buffer_.get());
  } else {
    set(index, bytes.size(), bytes.data());
  }
  block_ = bytes;
}

Owned<cl_mem> Kernel::store(std::string_view bytes, const char* action) const {
  const Api& api = context_.api();
  return create(action, api.clReleaseMemObject, api.clCreateBuffer, context_.handle(),
                CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes.size(),
                const_cast<char*>(bytes.data()));
}

// OpenCL leaves undefined a write to memory that two of a kernel's objects share. So a buffer is
// not passed whole beside a part of it, and a view that is given twice is one object.
std::vector<Owned<cl_mem>> Kernel::set_native_arguments(const gantry_launch_command& launch) const {
  const std::span arguments(launch.arguments, launch.argument_count);
  const auto needs_views = [&](const void* allocation) {
    return std::ranges::any_of(arguments, [&](const gantry_launch_argument& other) {
      return other.region.allocation == allocation && other.region.offset != 0;
    });
  };
  std::vector<Owned<cl_mem>> views;
  std::vector<const gantry_region*> viewed;
  const auto object_for = [&](const gantry_region& region, const char* parameter) {
    if (!needs_views(region.allocation)) return buffer_of(region);
    for (std::size_t i = 0; i < viewed.size(); ++i) {
      if (is_same_region(*viewed[i], region)) return views[i].get();
    }
    viewed.push_back(&region);
    return views.emplace_back(view(region, parameter)).get();
  };

  for (cl_uint i = 0; i < arguments.size(); ++i) {
    const gantry_parameter& parameter = *info_.parameters[i];
    const auto& [region, value] = arguments[i];
    if (parameter.kind == GANTRY_PARAMETER_LOCAL) {
      set(i, std::max<std::uint64_t>(region.size, 1), nullptr);
    } else if (value != nullptr) {
      set(i, region.size, value);
    } else if (parameter.kind == GANTRY_PARAMETER_UNKNOWN) {
      throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                  fmt::format("'{} {}' of kernel '{}' takes a value, not a buffer",
                              parameter.type_name, parameter.name, info_.name));
    } else {
      set(i, object_for(region, parameter.name));
    }
  }
  return views;
}

Owned<cl_mem> Kernel::view(const gantry_region& region, const char* parameter) const {
  const cl_uint alignment = context_.device_property<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
  if (region.offset % alignment != 0) {
    throw Error(GANTRY_ERROR_UNSUPPORTED,
                fmt::format("'{}' of kernel '{}' is a view at byte {}, and on this device a native "
                            "OpenCL kernel takes views only at multiples of {}",
                            parameter, info_.name, region.offset, alignment));
  }
  if (region.size == 0) return {nullptr, nullptr};
  return allocation_of(region)->sub_buffer(region.offset, region.size);
}

void Kernel::set(cl_uint index, std::size_t size, const void* value) const {
  const cl_int status = context_.api().clSetKernelArg(handle(), index, size, value);
  if (status == CL_INVALID_ARG_SIZE && !signature_) {
    const gantry_parameter& parameter = *info_.parameters[index];
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                fmt::format("'{} {}' of kernel '{}' does not take {} bytes", parameter.type_name,
                            parameter.name, info_.name, size));
  }
  check(status, "set a kernel's argument");
}

void Kernel::set(cl_uint index, cl_mem buffer) const { set(index, sizeof(cl_mem), &buffer); }

}  // namespace gantry::opencl
