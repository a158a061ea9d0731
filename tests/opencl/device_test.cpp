// Where OpenCL's own limits would show through, if the backend did nothing about them.
#include <fmt/format.h>
#include <pthread.h>

#include <array>
#include <numeric>

#include "fixture.hpp"
#include "gantry/interop/opencl.hpp"

namespace gantry::test {
namespace {

TEST_F(OpenCl, KernelsUsePinnedBuffersThatStayMapped) {
  const Kernel kernel =
      device.build("kernel void k(global int* y, global const int* x) { y[0] += x[0]; }")
          .kernel("k");
  const Buffer pinned = device.upload(std::vector{1, 20, 300}, GANTRY_MEMORY_PINNED);
  int* const on_host = static_cast<int*>(pinned.host_address());
  device.stream().launch(kernel, {{1}}, pinned.view(1, 1), pinned.view(2, 1)).wait();
  on_host[2] = 4000;
  device.stream().launch(kernel, {{1}}, pinned.view(1, 1), pinned.view(2, 1)).wait();
  EXPECT_THAT(std::vector(on_host, on_host + 3), testing::ElementsAre(1, 4320, 4000));
}

// The driver may give a new buffer the handle of one that it has freed.
TEST_F(OpenCl, EachLaunchGetsItsOwnArguments) {
  const Kernel kernel =
      device.build("kernel void k(global int* y, global int* x, int a) { *y = x ? *x : a; }")
          .kernel("k");
  for (int round = 0; round < 6; ++round) {
    device.collect();
    const Buffer y = device.upload(std::vector{-1});
    const Buffer x = round % 3 == 2 ? device.upload(std::vector{round}) : Buffer();
    device.stream().launch(kernel, {{1}}, y, x, round).wait();
    EXPECT_EQ(y.read<int>().front(), round);
  }
}

TEST_F(OpenCl, ConstantDataMayPassTheDriversLimits) {
  std::string parameters;
  std::string sum;
  Arguments arguments;
  const Buffer result = device.upload(std::vector{1});
  const Buffer large = device.upload(std::vector<int>(1 << 20, 1));
  arguments.add(result);
  for (int i = 0; i < 12; ++i) {
    parameters += fmt::format(", constant int* c{}", i);
    sum += fmt::format(" + c{}[1000000]", i);
    arguments.add(large);
  }
  const Program program = device.build(
      fmt::format("constant char pad[3] = {{1, 2, 3}}; constant int table[2] = {{100, 200}};\n"
                  "kernel void k(global int* y{}) {{ *y = (*y ? table : c0)[*y] + pad[*y] {}; }}",
                  parameters, sum));
  device.stream().launch(program.kernel("k"), {{1}}, arguments).wait();
  EXPECT_EQ(result.read<int>().front(), 214);
}

TEST_F(OpenCl, ArgumentsMayPassTheDriversLimit) {
  const Kernel kernel = device
                            .build(R"(typedef struct { long at[160]; } Large;
    kernel void k(global long* y, Large large) { *y = large.at[*y]; })")
                            .kernel("k");
  const Buffer y = device.upload(std::vector<std::int64_t>{159, 1});
  std::array<std::int64_t, 160> large{};
  for (int i = 0; i < 2; ++i) {
    std::iota(large.begin(), large.end(), 1000 * i);
    device.stream().launch(kernel, {{1}}, y.view(i, 1), large);
  }
  EXPECT_THAT(y.read<std::int64_t>(), testing::ElementsAre(159, 1001));
}

TEST_F(OpenCl, ALocalFlagThatEveryoneResetsStaysShared) {
  const Kernel kernel = device
                            .build(R"(kernel void k(global int* x) {
    local int any;
    any = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (x[get_local_id(0)]) any = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_local_id(0)] = any;
  })")
                            .kernel("k");
  const Buffer x = device.upload(std::vector{0, 5, 0});
  device.stream().launch(kernel, {{3}, {3}}, x).wait();
  EXPECT_THAT(x.read<int>(), testing::Each(1));
}

Kernel with_private_array(const Device& device) {
  return device
      .build(R"(kernel void k(global int* x) {
    int big[100000];
    for (int i = 0; i < 100000; i++) big[i] = i + 1;
    x[get_global_id(0)] = big[x[get_global_id(0)]];
  })",
             {}, "big.cl")
      .kernel("k");
}

TEST_F(OpenCl, PrivateMemoryThatWouldOverflowADriversStackIsRefused) {
  if (device.info().kind != GANTRY_DEVICE_CPU) GTEST_SKIP() << "not on the processor";
  const Kernel kernel = with_private_array(device);
  const Buffer x = device.upload(std::vector<int>(64, 7));
  EXPECT_THAT(failure_of([&] { device.stream().launch(kernel, {{64}, {64}}, x); }),
              testing::ContainsRegex("big.cl:2.*'big'.*in groups of 64"));
  device.stream().launch(kernel, {{64}, {4}}, x).wait();
  EXPECT_THAT(x.read<int>(), testing::Each(8));
}

// That is the limit of the variant that serves any local size.
TEST_F(OpenCl, AKernelsLargestGroupFitsHalfTheDefaultStack) {
  if (device.info().kind != GANTRY_DEVICE_CPU) GTEST_SKIP() << "not on the processor";
  pthread_attr_t usual;
  pthread_attr_t small;
  pthread_getattr_default_np(&usual);
  pthread_getattr_default_np(&small);
  pthread_attr_setstacksize(&small, std::size_t{2} << 20);
  pthread_setattr_default_np(&small);
  const Runtime other;
  const Device on_small_stacks = other.device("opencl");
  pthread_setattr_default_np(&usual);
  pthread_attr_destroy(&small);
  pthread_attr_destroy(&usual);
  EXPECT_EQ(with_private_array(on_small_stacks).max_group_size(), 2);
}

TEST_F(OpenCl, AFailedCommandSurfacesThoughFinishSucceeds) {
  if (device.info().platform != GANTRY_PLATFORM_POCL) GTEST_SKIP() << "only PoCL survives this";
  const Stream stream = device.create_stream();
  const Buffer buffer = device.allocate<int>(1);
  cl_event gate = clCreateUserEvent(interop::opencl::context(device), nullptr);
  cl_event gated = nullptr;
  clEnqueueBarrierWithWaitList(interop::opencl::queue(stream), 1, &gate, &gated);
  stream.fill(buffer, 1);
  interop::opencl::queue(stream);
  clSetUserEventStatus(gate, -1);
  EXPECT_THAT(failure_of([&] { stream.wait(); }), testing::HasSubstr("finish the queued work"));
  clReleaseEvent(gated);
  clReleaseEvent(gate);
  stream.fill(buffer, 2).wait();
  EXPECT_EQ(buffer.read<int>().front(), 2);
}

}  // namespace
}  // namespace gantry::test
