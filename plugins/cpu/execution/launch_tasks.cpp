#include "execution/launch_tasks.hpp"

#include <xmmintrin.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <string>

#include "execution/float_environment.hpp"
#include "gantry/error.hpp"
#include "gantry/native.hpp"

namespace gantry::cpu {
namespace {

// A small launch on large buffers is taken to touch only part of them: a few bytes for each
// work-item, more if it loops, or as many as its share of local memory.
double bytes_touched(const gantry_launch_command& command, std::uint64_t local_bytes) {
  const double bytes_per_item =
      static_cast<const Kernel*>(command.kernel)->has_steady_pace() ? 64 : 1024;
  const auto& global = command.range.global;
  const auto& local = command.range.local;
  const std::uint64_t share =
      local_bytes / std::max<std::uint64_t>(std::uint64_t{local[0]} * local[1] * local[2], 1);
  const double reach = static_cast<double>(global[0] * global[1] * global[2]) *
                       std::max(bytes_per_item, static_cast<double>(share));
  double bytes = 0;
  for (const gantry_launch_argument& argument :
       std::span{command.arguments, command.argument_count}) {
    bytes += std::min(static_cast<double>(argument.region.size), reach);
  }
  return bytes;
}

// Every thread takes this much. A system that overcommits would grant it, and then kill the
// process.
void check_group_storage(const gantry_kernel_info& kernel, std::uint64_t bytes) {
  constexpr std::uint64_t kMostBytes = std::uint64_t{1} << 30;
  if (bytes <= kMostBytes) return;
  throw Error(GANTRY_ERROR_UNSUPPORTED,
              "kernel '" + std::string{kernel.name} + "' keeps " + std::to_string(bytes >> 20) +
                  " MiB of private memory for a group across its barriers, and the CPU backend's "
                  "limit is 1 GiB; use a smaller local size");
}

// Gives the word after the value. Copies of a known size need no call.
std::uint64_t* pack_value(std::uint64_t* word, const std::byte* value, std::uint64_t size) {
  for (; size >= sizeof *word; size -= sizeof *word, value += sizeof *word) {
    std::memcpy(word++, value, sizeof *word);
  }
  if (size == 0) return word;
  *word = 0;
  size == sizeof(float) ? std::memcpy(word, value, sizeof(float)) : std::memcpy(word, value, size);
  return word + 1;
}

// As the code sees it, with `lane_axis` and x exchanged.
void describe_range(Geometry& geometry, const gantry_range& range, std::uint64_t lane_axis) {
#pragma GCC unroll 3
  for (unsigned axis = 0; axis < 3; ++axis) {
    const std::uint64_t source = axis == 0 ? lane_axis : axis == lane_axis ? 0 : axis;
    geometry.global_size[axis] = range.global[source];
    geometry.global_offset[axis] = range.offset[source];
    geometry.local_size[axis] = range.local[source];
  }
  geometry.dimensions = range.dimensions;
}

}  // namespace

LaunchTask::LaunchTask(const gantry_launch_command& command)
    : kernel(static_cast<Kernel*>(command.kernel)),
      local_bytes(align_up(kernel->header().local_bytes, kAlignment)) {
  arguments.resize_for_overwrite(kernel->argument_word_count());
  std::uint64_t* word = arguments.data();
  const gantry_parameter* const* parameters = kernel->info().parameters;
  for (const auto& [region, value] : std::span(command.arguments, command.argument_count)) {
    const gantry_parameter& parameter = **parameters++;
    if (parameter.kind == GANTRY_PARAMETER_VALUE) {
      word = pack_value(word, static_cast<const std::byte*>(value), parameter.size);
    } else if (parameter.kind == GANTRY_PARAMETER_LOCAL) {
      *word++ = local_bytes;
      local_bytes += align_up(region.size, kAlignment);
    } else {
      *word++ = to_native(address_of(region));
      buffer_bytes += region.size;
    }
  }
}

void LaunchTask::divide(const std::array<std::uint64_t, 3>& counts, std::uint64_t items_per_unit) {
  unit_counts = counts;
  all_units = counts[0] * counts[1] * counts[2];
  all_items = static_cast<float>(static_cast<std::int64_t>(all_units * items_per_unit));
}

template <typename Local>
void LaunchTask::divide_into_groups(const std::uint64_t* global, const Local* local) {
  const auto count = [&](unsigned axis) {
    return global[axis] == local[axis] ? 1 : divide_up(global[axis], local[axis]);
  };
  divide({count(0), count(1), count(2)}, local[0] * local[1] * local[2]);
}

std::array<std::uint64_t, 3> LaunchTask::coordinates_of(std::uint64_t unit) const {
  if (unit < unit_counts[0]) return {unit, 0, 0};
  const std::uint64_t row = unit / unit_counts[0];
  return {unit % unit_counts[0], row % unit_counts[1], row / unit_counts[1]};
}

CompiledTask::CompiledTask(const gantry_launch_command& command, const Capacity& capacity)
    : LaunchTask(command) {
  const CodeHeader& header = kernel->header();
  describe_range(geometry_, command.range, header.lane_axis);
  const auto& global = geometry_.global_size;
  const auto& local = geometry_.local_size;
  const bool overflows_cache =
      buffer_bytes > capacity.cache_bytes &&
      bytes_touched(command, local_bytes) > static_cast<double>(capacity.cache_bytes);
  geometry_.bypass_cache = overflows_cache ? 1 : 0;
  if (kernel->info().uses_groups) {
    divide_into_groups(global.data(), local.data());
  } else {
    // Narrow vectors on all the threads beat wide ones on a few.
    const bool fills_threads = global[0] * global[1] * global[2] >= header.width * capacity.threads;
    unit_width_ = fills_threads ? header.width : header.remainder_width;
    divide({divide_up(global[0], unit_width_), global[1], global[2]}, unit_width_);
  }
  geometry_.group_count = {unit_counts[0], unit_counts[1], unit_counts[2]};
  storage_bytes_ = header.vector_bytes;
  if (header.has_barriers != 0 && storage_bytes_ != 0) {
    storage_bytes_ *= divide_up(local[0], header.width) * local[1] * local[2];
    check_group_storage(kernel->info(), storage_bytes_);
  }
}

void CompiledTask::run(Units units, Workspace& workspace) const {
  std::byte* const memory = workspace.reserve(local_bytes + storage_bytes_);
  auto [x, y, z] = coordinates_of(units.begin);
  for (std::uint64_t left = units.end - units.begin; left != 0; x = 0) {
    const std::uint64_t count = std::min(left, unit_counts[0] - x);
    run_row({x, x + count}, y, z, memory);
    left -= count;
    if (++y == unit_counts[1]) {
      y = 0;
      ++z;
    }
  }
  if (geometry_.bypass_cache != 0) _mm_sfence();
}

void CompiledTask::run_row(Units x, std::uint64_t y, std::uint64_t z, std::byte* memory) const {
  const auto call = [&](Entry* entry, std::uint64_t begin, std::uint64_t end) {
    if (begin < end)
      entry(&geometry_, arguments.data(), begin, end, y, z, memory + local_bytes, memory);
  };
  const LoadedObject& object = kernel->object();
  if (kernel->info().uses_groups) return call(object.main_entry(), x.begin, x.end);

  const std::uint64_t begin = x.begin * unit_width_;
  const std::uint64_t end = std::min(x.end * unit_width_, geometry_.global_size[0]);
  const std::uint64_t whole_end = begin + ((end - begin) & -kernel->header().width);
  call(object.main_entry(), begin, whole_end);
  call(object.remainder_entry(), whole_end, end);
}

FunctionTask::FunctionTask(const gantry_launch_command& command)
    : LaunchTask(command), range_(command.range) {
  divide_into_groups(range_.global, range_.local);
}

llvm::SmallVector<void*> FunctionTask::argument_addresses(std::byte* local_memory) const {
  llvm::SmallVector<void*> addresses;
  const std::uint64_t* word = arguments.data();
  for (std::uint32_t i = 0; i < kernel->info().parameter_count; ++i) {
    const gantry_parameter& parameter = *kernel->info().parameters[i];
    switch (parameter.kind) {
      case GANTRY_PARAMETER_VALUE: addresses.push_back(const_cast<std::uint64_t*>(word)); break;
      case GANTRY_PARAMETER_LOCAL: addresses.push_back(local_memory + *word); break;
      default: addresses.push_back(from_native<void*>(*word));
    }
    word += argument_words(parameter.kind, parameter.size);
  }
  return addresses;
}

void FunctionTask::run(Units units, Workspace& workspace) const {
  const llvm::SmallVector<void*> addresses = argument_addresses(workspace.reserve(local_bytes));
  std::string reason;
  const gantry_sink error{&reason, [](void* text, const void* data, std::size_t size) {
                            static_cast<std::string*>(text)->append(static_cast<const char*>(data),
                                                                    size);
                          }};

  const KernelFloatEnvironment environment;  // Undoes any change that the function makes.
  for (std::uint64_t unit = units.begin; unit < units.end; ++unit) {
    gantry_work_group group{.range = &range_};
    std::ranges::copy(coordinates_of(unit), group.id);
    for (unsigned axis = 0; axis < 3; ++axis) {
      group.begin[axis] = range_.offset[axis] + group.id[axis] * range_.local[axis];
      group.end[axis] = std::min(group.begin[axis] + range_.local[axis],
                                 range_.offset[axis] + range_.global[axis]);
    }
    const gantry_host_function& function = kernel->function();
    const gantry_status status =
        function.call(function.user_data, addresses.data(), &group, &error);
    if (status != GANTRY_OK) {
      throw Error(status, "kernel '" + std::string{kernel->info().name} + "' failed: " + reason);
    }
  }
}

}  // namespace gantry::cpu
