#include "translator.hpp"

#include <fmt/format.h>

#include <cstring>

#include "gantry/error.hpp"
#include "memory.hpp"
#include "native.hpp"

namespace gantry::cuda {

void Translator::launch(const gantry_launch_command& command) {
  const auto& kernel = *static_cast<const Kernel*>(command.kernel);
  if (kernel.interface()) return launch_portable(kernel, command);
  launch_native(kernel, command);
}

void Translator::launch_portable(const Kernel& kernel, const gantry_launch_command& command) {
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

void Translator::launch_native(const Kernel& kernel, const gantry_launch_command& command) {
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

void Translator::launch_grid(const Kernel& kernel, const std::array<std::uint32_t, 3>& groups,
                             const gantry_range& range, std::uint64_t shared_size) {
  if (shared_size > kernel.max_dynamic_shared_size()) {
    throw Error(GANTRY_ERROR_UNSUPPORTED,
                fmt::format("the launch needs {} bytes of dynamic shared memory, with padding, and "
                            "the GPU has {} left for this kernel",
                            shared_size, kernel.max_dynamic_shared_size()));
  }
  issue(CUDA_KERNEL_NODE_PARAMS{kernel.function(), groups[0], groups[1], groups[2], range.local[0],
                                range.local[1], range.local[2], static_cast<unsigned>(shared_size),
                                argument_addresses_.data()},
        kernel.interface() && kernel.interface()->awaits_predecessor);
}

void Translator::copy(const gantry_copy_command& command) {
  issue(Copy{address_of(command.destination), address_of(command.source), command.source.size});
}

void Translator::upload(const gantry_transfer_command& command) {
  issue(Copy{address_of(command.region), reinterpret_cast<CUdeviceptr>(command.host),
             command.region.size});
}

void Translator::download(const gantry_transfer_command& command) {
  issue(Copy{reinterpret_cast<CUdeviceptr>(command.host), address_of(command.region),
             command.region.size});
}

void Translator::fill(const gantry_fill_command& command) {
  // A pattern that repeats itself, such as zero, is a shorter one.
  std::size_t width = command.pattern_size;
  while (width > 4 && std::memcmp(command.pattern, command.pattern + width / 2, width / 2) == 0) {
    width /= 2;
  }
  std::array<std::uint32_t, 4> words{};
  std::memcpy(words.data(), command.pattern, width);
  const CUdeviceptr start = address_of(command.region);
  const std::size_t count = command.region.size / width;

  if (width <= 4) {
    return issue(
        CUDA_MEMSET_NODE_PARAMS{start, 0, words[0], static_cast<unsigned>(width), count, 1});
  }
  // The driver sets 4 bytes at most, so each word is a column in rows of the pattern's width.
  for (std::size_t i = 0; i < width / 4; ++i) {
    issue(CUDA_MEMSET_NODE_PARAMS{start + 4 * i, width, words[i], 4, 1, count});
  }
}

}  // namespace gantry::cuda
