// Sharing with a host that uses CUDA itself. It runs on the fake driver and on a real one.

#include <vector>

#include "common/device_test.hpp"
#include "common/scratch.hpp"
#include "gantry/interop/cuda.hpp"
#include "gantry/native.hpp"
#include "gantry/support/shared_library.hpp"

// Calls the driver as the host would, and expects success.
#define GANTRY_SYMBOL(name) #name
#define HOST_CUDA(name, ...) \
  EXPECT_EQ(host_function<decltype(name)>(GANTRY_SYMBOL(name))(__VA_ARGS__), CUDA_SUCCESS)

namespace gantry::test {
namespace {

namespace cuda = interop::cuda;

template <typename Function>
Function* host_function(const char* symbol) {
  Function* function = nullptr;
  support::SharedLibrary("libcuda.so.1", "the driver").resolve(function, symbol);
  return function;
}

CUcontext current_context() {
  CUcontext context = nullptr;
  HOST_CUDA(cuCtxGetCurrent, &context);
  return context;
}

// A context that is not the primary one, and is current while this lives.
struct HostCuda {
  HostCuda() {
    HOST_CUDA(cuCtxCreate_v4, &context, nullptr, 0, 0);
    HOST_CUDA(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    HOST_CUDA(cuMemAlloc, &memory, 4 * sizeof(int));
  }
  HostCuda(const HostCuda&) = delete;
  HostCuda& operator=(const HostCuda&) = delete;
  ~HostCuda() {
    HOST_CUDA(cuMemFree, memory);
    HOST_CUDA(cuStreamDestroy, stream);
    HOST_CUDA(cuCtxDestroy, context);
  }

  std::vector<int> read() const {
    std::vector<int> values(4);
    HOST_CUDA(cuMemcpyAsync, to_native(values.data()), memory, 4 * sizeof(int), stream);
    HOST_CUDA(cuStreamSynchronize, stream);
    return values;
  }

  CUcontext context = nullptr;
  CUstream stream = nullptr;
  CUdeviceptr memory = 0;
};

class CudaInterop : public DeviceTest {
 protected:
  CudaInterop() : DeviceTest("cuda") {}
};

TEST_F(CudaInterop, TheHostsContextIsStillCurrentAfterEveryCall) {
  const HostCuda host;
  const auto after = [&](auto&& result) {
    EXPECT_EQ(current_context(), host.context);
    return std::forward<decltype(result)>(result);
  };
  {
    const Runtime own;
    after(own.list_devices("cuda"));
    const Device opened = after(own.device("cuda"));
    const Stream stream = after(opened.create_stream());
    const Buffer buffer = after(opened.upload(std::vector{1}));
    const Kernel kernel = after(opened.build("kernel void k(global int* x) { ++*x; }").kernel("k"));
    after(stream.launch(kernel, {{1}}, buffer));
    after(after(stream.record()).query());
    after(buffer.read<int>());
    after(failure_of([&] { cuda::wrap(opened, 16, GANTRY_DTYPE_INT32, 1); }));
  }
  EXPECT_EQ(current_context(), host.context);
}

TEST_F(CudaInterop, NoContextIsLeftCurrent) {
  device.upload(std::vector{1}).read<int>();
  EXPECT_EQ(current_context(), nullptr);
}

TEST_F(CudaInterop, TheHostsWorkFollowsGantrysOnItsStream) {
  const Buffer buffer = device.allocate<int>(4);
  const Stream stream = device.stream();
  stream.fill(buffer, 7);
  CUcontext context = cuda::context(device);
  HOST_CUDA(cuCtxPushCurrent, context);
  HOST_CUDA(cuMemsetD32Async, cuda::pointer(buffer.view(1, 2)), 9, 2, cuda::stream(stream));
  HOST_CUDA(cuCtxPopCurrent, &context);
  stream.wait();
  EXPECT_THAT(buffer.read<int>(), testing::ElementsAre(7, 9, 9, 7));
}

TEST_F(CudaInterop, ContextsAreAdoptedTwiceRemovedAndReplaced) {
  for (int round = 0; round < 2; ++round) {
    const HostCuda host;
    for (int value = 1; value <= 2; ++value) {
      const Device adopted = cuda::adopt(runtime, host.context, host.stream);
      EXPECT_EQ(cuda::context(adopted), host.context);
      EXPECT_EQ(cuda::stream(adopted.stream()), host.stream);
      const Buffer wrapped = cuda::wrap(adopted, host.memory, GANTRY_DTYPE_INT32, 4);
      const Kernel kernel = adopted.build("kernel void k(global int* x) { *x = 0; }").kernel("k");
      adopted.stream().launch(kernel, {{1}}, wrapped).fill(wrapped, value).wait();
      EXPECT_THAT(host.read(), testing::Each(value));
      runtime.remove_device(adopted);
    }
  }
}

TEST_F(CudaInterop, TheLegacyStreamCanBeAdopted) {
  const Buffer buffer = device.allocate<int>(2);
  const Stream legacy = cuda::adopt(device, nullptr);
  legacy.fill(buffer, 3).wait();
  EXPECT_EQ(cuda::stream(legacy), nullptr);
  EXPECT_THAT(buffer.read<int>(), testing::Each(3));
}

TEST_F(CudaInterop, WhatCannotWorkIsRefused) {
  using testing::HasSubstr;
  const Buffer buffer = device.allocate<int>(4);
  const auto wrapping = [&](CUdeviceptr pointer, std::uint64_t count) {
    return failure_of([&] { cuda::wrap(device, pointer, GANTRY_DTYPE_INT32, count); });
  };
  const std::vector<int> ordinary(4);
  EXPECT_THAT(wrapping(to_native(ordinary.data()), 4), HasSubstr("that this GPU can reach"));
  EXPECT_THAT(wrapping(cuda::pointer(buffer), 1 << 26), HasSubstr("bytes from that pointer on"));

  const HostCuda host;
  EXPECT_THAT(failure_of([&] { cuda::adopt(device, host.stream); }),
              HasSubstr("another CUDA context"));
  EXPECT_THAT(failure_of([&] { cuda::adopt(device, CU_STREAM_PER_THREAD); }),
              HasSubstr("per-thread"));
}

}  // namespace
}  // namespace gantry::test
