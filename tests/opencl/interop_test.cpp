// Sharing with a host that uses OpenCL itself.
#include <array>
#include <chrono>
#include <memory>
#include <thread>

#include "fixture.hpp"
#include "gantry/interop/opencl.hpp"

namespace gantry::test {
namespace {

namespace opencl = interop::opencl;
using testing::Each;
using testing::HasSubstr;

template <typename Object>
cl_uint references(cl_int (*get)(Object, cl_uint, size_t, void*, size_t*), Object object,
                   cl_uint which) {
  cl_uint count = 0;
  EXPECT_EQ(get(object, which, sizeof count, &count, nullptr), CL_SUCCESS);
  return count;
}

struct HostOpenCl {
  explicit HostOpenCl(cl_device_id id, cl_command_queue_properties properties = 0)
      : context(clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr)),
        queue(clCreateCommandQueue(context, id, properties, nullptr)),
        memory(clCreateBuffer(context, CL_MEM_READ_WRITE, 4 * sizeof(int), nullptr, nullptr)) {}
  HostOpenCl(const HostOpenCl&) = delete;
  HostOpenCl& operator=(const HostOpenCl&) = delete;
  ~HostOpenCl() {
    clReleaseMemObject(memory);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
  }

  std::array<int, 4> read() const {
    std::array<int, 4> values{};
    clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, sizeof values, values.data(), 0, nullptr,
                        nullptr);
    return values;
  }

  // A driver drops its own references a little after a command has ended.
  std::array<cl_uint, 3> settled_references() const {
    clFinish(queue);
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    return {references(clGetContextInfo, context, CL_CONTEXT_REFERENCE_COUNT),
            references(clGetCommandQueueInfo, queue, CL_QUEUE_REFERENCE_COUNT),
            references(clGetMemObjectInfo, memory, CL_MEM_REFERENCE_COUNT)};
  }

  cl_context context;
  cl_command_queue queue;
  cl_mem memory;
};

constexpr const char* kSet = "kernel void k(global int* x, int y) { x[get_global_id(0)] = y; }";

TEST_F(OpenCl, HandlesComeWithOrWithoutAReference) {
  const Stream stream = device.create_stream();
  cl_command_queue queue = opencl::queue(stream);
  const auto count = [&] {
    return references(clGetCommandQueueInfo, queue, CL_QUEUE_REFERENCE_COUNT);
  };
  const cl_uint before = count();
  opencl::queue(stream);
  EXPECT_EQ(count(), before);
  opencl::queue(stream, true);
  EXPECT_EQ(count(), before + 1);
  clReleaseCommandQueue(queue);
}

TEST_F(OpenCl, TheHostsWorkFollowsGantrysOnItsQueue) {
  const Buffer buffer = device.allocate<int>(4);
  const Stream stream = device.stream();
  stream.fill(buffer, 7);
  auto [memory, offset] = opencl::memory(buffer.view(1, 2));
  const int nine = 9;
  clEnqueueFillBuffer(opencl::queue(stream), memory, &nine, sizeof nine, offset, 2 * sizeof nine, 0,
                      nullptr, nullptr);
  stream.wait();
  EXPECT_THAT(buffer.read<int>(), testing::ElementsAre(7, 9, 9, 7));
}

TEST_F(OpenCl, ContextsAreAdoptedTwiceRemovedAndReplaced) {
  device.stream().launch(device.build(kSet).kernel("k"), {{4}}, device.allocate<int>(4), 0).wait();
  cl_device_id id = opencl::device_id(device);
  for (int round = 0; round < 2; ++round) {
    const HostOpenCl host(id);
    host.read();
    const auto before = host.settled_references();
    for (int value = 1; value <= 2; ++value) {
      const Device adopted = opencl::adopt(runtime, host.context, id, host.queue);
      EXPECT_EQ(opencl::context(adopted), host.context);
      EXPECT_EQ(opencl::queue(adopted.stream()), host.queue);
      const Buffer wrapped = opencl::wrap(adopted, host.memory, GANTRY_DTYPE_INT32, 4);
      adopted.stream().launch(adopted.build(kSet).kernel("k"), {{4}}, wrapped, value).wait();
      EXPECT_THAT(host.read(), Each(value));
      runtime.remove_device(adopted);
    }
    EXPECT_EQ(host.settled_references(), before);
  }
}

// The buffer then holds the only reference.
Buffer wrap_and_release(const Device& device, cl_mem memory, std::uint64_t count) {
  const std::unique_ptr<_cl_mem, cl_int (*)(cl_mem)> owner(memory, clReleaseMemObject);
  return opencl::wrap(device, memory, GANTRY_DTYPE_INT32, count);
}

TEST_F(OpenCl, ANativeKernelTakesAViewOfTheHostsSubBuffer) {
  const Buffer whole = device.upload(std::vector<int>(4096));
  const cl_buffer_region part{4096, 8192};
  const Buffer wrapped =
      wrap_and_release(device,
                       clCreateSubBuffer(opencl::memory(whole).memory, 0,
                                         CL_BUFFER_CREATE_TYPE_REGION, &part, nullptr),
                       2048);
  const Kernel kernel = device.build(kSet, {.language = "opencl-native"}).kernel("k");
  device.stream().launch(kernel, {{1}}, wrapped.view(1024, 1), 7).wait();
  EXPECT_EQ(whole.read<int>()[2048], 7);
}

TEST_F(OpenCl, TheFlagsOfWrappedMemoryAreKeptTo) {
  const auto wrap = [&](cl_mem_flags flags, void* on_host = nullptr) {
    return wrap_and_release(
        device, clCreateBuffer(opencl::context(device), flags, 16, on_host, nullptr), 4);
  };
  const Kernel kernel =
      device.build("kernel void k(global int* y, global int* x) { *y = *x; }").kernel("k");
  const auto refusal = [&](const Buffer& y, const Buffer& x) {
    return failure_of([&] { device.stream().launch(kernel, {{1}}, y, x).wait(); });
  };
  const Buffer input = wrap(CL_MEM_READ_ONLY);
  const Buffer output = wrap(CL_MEM_WRITE_ONLY);
  device.stream().fill(input, 3).launch(kernel, {{1}}, output, input).wait();
  EXPECT_EQ(output.read<int>().front(), 3);
  EXPECT_THAT(refusal(input, input),
              HasSubstr("may write 'y', whose memory was made with CL_MEM_READ_ONLY"));
  EXPECT_THAT(refusal(output, output),
              HasSubstr("may read 'x', whose memory was made with CL_MEM_WRITE_ONLY"));

  alignas(16) std::array<int, 5> on_host{};
  EXPECT_THAT(failure_of([&] { wrap(CL_MEM_USE_HOST_PTR, &on_host[1]); }),
              HasSubstr("aligned to 16 bytes"));
}

TEST_F(OpenCl, WhatCannotWorkIsRefused) {
  cl_device_id id = opencl::device_id(device);
  const HostOpenCl host(id, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const Device adopted = opencl::adopt(runtime, host.context, id);
  const auto wrapping = [&](const Device& on, std::uint64_t count) {
    return failure_of([&] { opencl::wrap(on, host.memory, GANTRY_DTYPE_INT32, count); });
  };
  EXPECT_THAT(wrapping(device, 4), HasSubstr("another OpenCL context"));
  EXPECT_THAT(wrapping(adopted, 5), HasSubstr("16 bytes, not 20"));
  EXPECT_THAT(failure_of([&] { opencl::adopt(device, host.queue); }),
              HasSubstr("another OpenCL context"));
  EXPECT_THAT(failure_of([&] { opencl::adopt(adopted, host.queue); }), HasSubstr("out-of-order"));
  EXPECT_THAT(failure_of([&] { opencl::memory(device.allocate<int>(1, GANTRY_MEMORY_PINNED)); }),
              HasSubstr("stays mapped"));
}

}  // namespace
}  // namespace gantry::test
