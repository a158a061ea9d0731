// What only a real GPU can show, beyond the conformance suite.
#include <vector>

#include "common/device_test.hpp"
#include "common/scratch.hpp"
#include "compiler.hpp"

namespace gantry::test {
namespace {

class RealGpu : public DeviceTest {
 protected:
  RealGpu() : DeviceTest("cuda") {}
};

TEST_F(RealGpu, RunsCudaCWithSharedMemoryAndDeviceVariables) {
  const Program program = device.build(R"(
    __device__ int bias;
    extern "C" __global__ void set_bias(int value) { bias = value; }
    __global__ void reverse(float* data, float scale) {
      extern __shared__ float held[];
      float* far = held + 20000;
      far[threadIdx.x] = data[threadIdx.x];
      __syncthreads();
      data[threadIdx.x] = far[blockDim.x - 1 - threadIdx.x] * scale + bias + EXTRA;
    })",
                                       {.defines = {"EXTRA=100"}, .language = "cuda-c"});
  const Buffer data = device.upload(std::vector<float>{0, 1, 2, 3});
  device.stream()
      .launch(program.kernel("set_bias"), {{1}}, 10)
      .launch(program.kernel("reverse"), {{3}, {3}}, data.view(1, 3), 2.0F, Local{80'012})
      .wait();
  EXPECT_THAT(data.read<float>(), testing::ElementsAre(0, 116, 114, 112));
}

// Each launch reads what other multiprocessors wrote in the last, and overwrites what that read.
TEST_F(RealGpu, LaunchesThatStartEarlySeeAllThatCameBefore) {
  constexpr unsigned kPairs = 300;
  constexpr unsigned kReplays = 5;
  const Program program = device.build(R"(
    kernel void quick(global uint* to, const global uint* from) {
      const uint i = get_global_id(0), n = get_global_size(0);
      to[i] = (from[(i + n / 2 + 1) % n] + from[n - 1 - i]) / 2 + 1;
    }
    kernel void slow(global uint* to, const global uint* from) {
      const uint i = get_global_id(0);
      uint least = from[i];
      for (uint j = 0; j < i % 300; ++j) least = min(least, from[j]);
      to[i] = least + 1;
    })");
  for (const std::uint64_t count : {256, 5'000, 100'000}) {
    const Buffer a = device.upload(std::vector<unsigned>(count));
    const Buffer b = device.upload(std::vector<unsigned>(count));
    const Graph graph(device, {.fuse = false});
    for (unsigned pair = 0; pair < kPairs; ++pair) {
      graph.launch(program.kernel(pair % 5 == 0 ? "slow" : "quick"), {{count}}, b, a)
          .launch(program.kernel("quick"), {{count}}, a, b);
    }
    for (unsigned replay = 0; replay < kReplays; ++replay) device.stream().replay(graph);
    EXPECT_THAT(a.read<unsigned>(), testing::Each(2 * kPairs * kReplays)) << count;
  }
}

TEST_F(RealGpu, RunsPtxAndCubins) {
  const gantry_device_info& info = device.info();
  const std::string capability = std::to_string(10 * info.compute_major + info.compute_minor);
  const ir::Module program = translate("kernel void k(global int* x, int y) { *x = y; }");
  for (const auto& [language, target] : {std::pair{"ptx", "compute_"}, {"cubin", "sm_"}}) {
    const std::string code = compile_for_cuda(program, "k", target + capability, kBestFacts).code;
    const Buffer x = device.upload(std::vector{0});
    const Kernel kernel = device.build(code, {.language = language}).kernel("gantry_k");
    device.stream().launch(kernel, {{1}}, x, 5).wait();
    EXPECT_EQ(x.read<int>().front(), 5) << language;
  }
  EXPECT_THAT(failure_of([&] { device.build(".version 8.0 oops", {.language = "ptx"}); }),
              testing::HasSubstr("refused the code"));
}

TEST_F(RealGpu, KernelsUseAllTheSharedMemory) {
  const Kernel kernel = device
                            .build(R"(kernel void k(global int* x, local int* held, int count) {
    for (int i = get_local_id(0); i < count; i += get_local_size(0)) held[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_local_id(0)] = held[count - 1 - get_local_id(0)];
  })")
                            .kernel("k");
  const std::uint64_t size = device.info().local_memory;
  const auto count = static_cast<int>(size / sizeof(int));
  const Buffer x = device.allocate<int>(2);
  device.stream().launch(kernel, {{2}, {2}}, x, Local{size}, count).wait();
  EXPECT_THAT(x.read<int>(), testing::ElementsAre(count - 1, count - 2));
}

TEST_F(RealGpu, KernelsWorkOnZeroCopyBuffersInPlace) {
  const Device mapped = runtime.device("cuda:zero_copy=true");
  const Buffer x = mapped.allocate<int>(1);
  x.map<int>()[0] = 20;
  const Kernel kernel = mapped.build("kernel void k(global int* x) { *x += 1; }").kernel("k");
  mapped.stream().launch(kernel, {{1}}, x).wait();
  EXPECT_EQ(x.map<const int>()[0], 21);
}

}  // namespace
}  // namespace gantry::test
