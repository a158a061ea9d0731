#include "kernel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "dialect.hpp"
#include "gantry/error.hpp"
#include "gantry/ir/gpu/rewrite.hpp"
#include "memory.hpp"

namespace gantry::opencl {

Kernel::Kernel(const Context& context, Program program, const std::string& symbol,
               const gantry_kernel_info& info, std::optional<ir::KernelInterface> interface)
    : context_(context),
      info_(info),
      interface_(std::move(interface)),
      program_(std::move(program)),
      handle_(program_.create_kernel(symbol)) {
  const Api& api = context.api();
  // NVIDIA's driver states a limit of 256 even for a kernel that it built for larger groups.
  const auto [x, y, z] = query<std::array<std::size_t, 3>>(
      api.clGetKernelWorkGroupInfo, handle(), context.device(), CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  max_group_size_ =
      std::max(x * y * z, query<std::size_t>(api.clGetKernelWorkGroupInfo, handle(),
                                             context.device(), CL_KERNEL_WORK_GROUP_SIZE));
  if (interface_ && !interface_->constants.empty()) {
    constants_ = create("store the kernel's constants", api.clReleaseMemObject, api.clCreateBuffer,
                        context.handle(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                        interface_->constants.size(), interface_->constants.data());
  }
}

void Kernel::set_portable_arguments(const gantry_launch_command& launch, ir::ArgumentBlock& block) {
  buffer_ids_.resize(interface_->slots.size());
  cl_uint index = 0;
  for (const ir::Slot& slot : interface_->slots) {
    if (!is_buffer(slot)) continue;
    const bool is_own = slot.source == ir::Slot::Source::Constants;
    const std::uint64_t id = is_own ? 0 : id_of(launch.arguments[slot.index].region);
    if (buffer_ids_[index] != id) {
      set(index, is_own ? constants_.get() : buffer_of(launch.arguments[slot.index].region));
      buffer_ids_[index] = id;
    }
    ++index;
  }
  const std::string_view bytes(reinterpret_cast<const char*>(block.data()),
                               ir::align_up(interface_->block_size, 8));
  if (block_ != bytes) {
    set(index, bytes.size(), bytes.data());
    block_ = bytes;
  }
  if (!bytes.empty()) ++index;
  if (interface_->has_dynamic_block) {
    set(index, std::max<std::uint64_t>(block.dynamic_local_size(), ir::kLocalAlignment), nullptr);
  }
}

std::vector<Owned<cl_mem>> Kernel::set_native_arguments(const gantry_launch_command& launch) const {
  std::vector<Owned<cl_mem>> views;
  for (cl_uint i = 0; i < launch.argument_count; ++i) {
    const gantry_parameter& parameter = *info_.parameters[i];
    const auto& [region, value] = launch.arguments[i];
    if (parameter.kind == GANTRY_PARAMETER_LOCAL) {
      set(i, std::max<std::uint64_t>(region.size, 1), nullptr);
    } else if (value != nullptr) {
      set(i, region.size, value);
    } else if (parameter.kind == GANTRY_PARAMETER_UNKNOWN) {
      throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                  fmt::format("'{} {}' of kernel '{}' takes a value, not a buffer",
                              parameter.type_name, parameter.name, info_.name));
    } else if (region.offset == 0) {
      set(i, buffer_of(region));
    } else {
      set(i, views.emplace_back(sub_buffer(region, parameter.name)).get());
    }
  }
  return views;
}

Owned<cl_mem> Kernel::sub_buffer(const gantry_region& region, const char* parameter) const {
  const cl_uint alignment = context_.device_property<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
  if (region.offset % alignment != 0) {
    throw Error(GANTRY_ERROR_UNSUPPORTED,
                fmt::format("'{}' of kernel '{}' is a view at byte {}, and on this device a native "
                            "OpenCL kernel takes views only at multiples of {}",
                            parameter, info_.name, region.offset, alignment));
  }
  if (region.size == 0) return {nullptr, nullptr};
  const Api& api = context_.api();
  const cl_buffer_region part{region.offset, region.size};
  return create("make a sub-buffer", api.clReleaseMemObject, api.clCreateSubBuffer,
                buffer_of(region), 0, CL_BUFFER_CREATE_TYPE_REGION, &part);
}

void Kernel::set(cl_uint index, std::size_t size, const void* value) const {
  const cl_int status = context_.api().clSetKernelArg(handle(), index, size, value);
  if (status == CL_INVALID_ARG_SIZE && !interface_) {
    const gantry_parameter& parameter = *info_.parameters[index];
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                fmt::format("'{} {}' of kernel '{}' does not take {} bytes", parameter.type_name,
                            parameter.name, info_.name, size));
  }
  check(status, "set a kernel's argument");
}

void Kernel::set(cl_uint index, cl_mem buffer) const { set(index, sizeof(cl_mem), &buffer); }

}  // namespace gantry::opencl
