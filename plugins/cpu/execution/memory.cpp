#include "execution/memory.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include "gantry/error.hpp"
#include "kernel_abi.hpp"

namespace gantry::cpu {

Memory allocate_memory(std::uint64_t size) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  const bool is_huge = size >= kHugePage;
  void* memory = nullptr;
  if (posix_memalign(&memory, is_huge ? kHugePage : kAlignment, size) != 0) {
    throw Error(GANTRY_ERROR_OUT_OF_MEMORY, fmt::format("cannot allocate {} bytes", size));
  }
  // Kernels that stride through memory are otherwise bound by address translation.
  if (is_huge) madvise(memory, size, MADV_HUGEPAGE);
  return Memory{static_cast<std::byte*>(memory)};
}

}  // namespace gantry::cpu
