#include "memory.hpp"

#include <fmt/format.h>

#include "gantry/error.hpp"

namespace gantry::cuda {

std::unique_ptr<Allocation> Allocation::on_device(const Context& context, std::uint64_t size) {
  auto made = std::make_unique<Allocation>(context);
  const Context::Scope cuda(context);
  cuda->check(cuda->cuMemAlloc(made->on_device_.out(), size), "allocate device memory");
  made->address_ = made->on_device_.get();
  return made;
}

std::unique_ptr<Allocation> Allocation::pinned(const Context& context, std::uint64_t size) {
  auto made = std::make_unique<Allocation>(context);
  const Context::Scope cuda(context);
  constexpr unsigned kFlags = CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP;
  cuda->check(cuda->cuMemHostAlloc(made->on_host_.out(), size, kFlags), "allocate pinned memory");
  cuda->check(cuda->cuMemHostGetDevicePointer(&made->address_, made->on_host_.get(), 0),
              "map pinned memory");
  return made;
}

std::unique_ptr<Allocation> Allocation::borrowed(const Context& context, CUdeviceptr pointer,
                                                 std::uint64_t size) {
  auto made = std::make_unique<Allocation>(context);
  const Context::Scope cuda(context);
  const auto query = [&]<typename T>(CUpointer_attribute which, T value) {
    const CUresult result = cuda->cuPointerGetAttribute(&value, which, pointer);
    if (result == CUDA_ERROR_INVALID_VALUE) {
      throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                  fmt::format("{:#x} is not in memory that this GPU can reach", pointer));
    }
    cuda->check(result, "describe the pointer");
    return value;
  };
  made->address_ = query(CU_POINTER_ATTRIBUTE_DEVICE_POINTER, CUdeviceptr{});

  if (query(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 0U) == CU_MEMORYTYPE_DEVICE &&
      query(CU_POINTER_ATTRIBUTE_IS_MANAGED, 0U) == 0) {
    const int owner = query(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 0);
    if (cuda->device(owner) != context.device()) {
      throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                  fmt::format("the memory is on another GPU, CUDA device {}", owner));
    }
  }
  const std::uint64_t left = query(CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CUdeviceptr{}) +
                             query(CU_POINTER_ATTRIBUTE_RANGE_SIZE, std::size_t{}) - pointer;
  if (size > left) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                fmt::format("the memory has {} bytes from that pointer on, not {}", left, size));
  }
  return made;
}

std::uint64_t aligned_address_of(const gantry_region& region, std::size_t alignment,
                                 const char* operation) {
  const std::uint64_t address = address_of(region);
  if (address % alignment == 0) return address;
  throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
              fmt::format("an operand of '{}' must be aligned to {} bytes, but the buffer starts "
                          "{} bytes past such a boundary",
                          operation, alignment, address % alignment));
}

}  // namespace gantry::cuda
