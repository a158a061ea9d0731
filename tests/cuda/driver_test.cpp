// The CUDA backend on a fake driver: what it asks of the driver, and how it meets the driver's
// faults.
#include <dlfcn.h>

#include <array>
#include <cstdint>
#include <thread>

#include "common/device_test.hpp"
#include "common/install_tree.hpp"
#include "common/scratch.hpp"
#include "fake/state.hpp"
#include "gantry/interop/cuda.hpp"

namespace gantry::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

// Once these are loaded, the plugin gets them when it asks for a library with their soname.
FakeCuda& load_fakes() {
  const auto load = [](const std::string& file) {
    void* const library =
        dlopen((install_tree() / "lib/gantry-tests/cuda-driver" / file).c_str(), RTLD_NOW);
    if (library == nullptr) throw std::runtime_error(dlerror());
    return library;
  };
  load("libnvml.so");
  return *reinterpret_cast<decltype(&fake_cuda)>(dlsym(load("libcuda.so"), "fake_cuda"))();
}

FakeCuda& fake = load_fakes();

// Every test must give back all that it took, and call the driver only in the right context.
class FakeDriverChecks : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& /*test*/) override { fake = {}; }
  void OnTestEnd(const testing::TestInfo& /*test*/) override {
    EXPECT_EQ(fake.live_objects, 0);
    EXPECT_THAT(fake.primary_references, ElementsAre(0, 0));
    EXPECT_EQ(fake.calls_in_wrong_context, 0);
  }
};

const bool kChecksAdded =
    (testing::UnitTest::GetInstance()->listeners().Append(new FakeDriverChecks), true);

template <typename T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string why_cuda_fails() {
  return failure_of([] { Runtime().device("cuda"); });
}

TEST(CudaDriver, TooOldIsTheReasonAndAListFallsThrough) {
  fake.version = 11'040;
  EXPECT_THAT(why_cuda_fails(), HasSubstr("too old: it runs CUDA 11.4"));

  const Runtime runtime(Config::from_yaml("{backend: [cuda, cpu], use_environment: false}"));
  EXPECT_EQ(runtime.device().backend(), "cpu");
  EXPECT_THAT(runtime.choose().passed_over.at(0).reason, HasSubstr("too old"));
}

TEST(CudaDriver, WithoutAGpuSaysSo) {
  fake.init_result = CUDA_ERROR_NO_DEVICE;
  EXPECT_THAT(why_cuda_fails(),
              AllOf(HasSubstr("did not start"), HasSubstr("CUDA_ERROR_NO_DEVICE")));
}

TEST(CudaDriver, AGpuThatNoNvrtcServesIsListedWithTheReason) {
  fake.version = 12'020;
  fake.capability = 30;
  const std::vector<DeviceInfo> devices = Runtime().list_devices("cuda");
  ASSERT_EQ(devices.size(), 2);
  EXPECT_THAT(devices[0]->no_compiler_reason,
              AllOf(HasSubstr("no NVRTC"), HasSubstr("the driver is too old for NVRTC 13")));
  const Runtime runtime;
  EXPECT_EQ(runtime.device("cuda,cpu").backend(), "cpu");
  EXPECT_THAT(failure_of([&] { runtime.device("cuda").build("kernel void k() {}"); }),
              AllOf(HasSubstr("only a bundle"), HasSubstr("no NVRTC")));
}

TEST(CudaDriver, ABundleRunsWhereNoNvrtcServes) {
  const Runtime runtime;
  const auto bundle_for = [&](const std::string& target) {
    return compile(runtime, "kernel void k(global int* x) { *x = 1; }", {.targets = {target}})
        .bytes;
  };
  const std::string suits = bundle_for("cuda");
  const std::string too_new = bundle_for("cuda-cuda_capability_120");
  fake.capability = 119;
  fake.version = 12'020;
  const Device device = runtime.device("cuda");
  ASSERT_NE(device.info().no_compiler_reason, nullptr);

  EXPECT_EQ(Bundle::from_bytes(suits).fit_on(device), GANTRY_BUNDLE_RUNS_AS_BUILT);
  const Buffer x = device.allocate<int>(1);
  device.stream().launch(device.build(suits).kernel("k"), {.global = {1}}, x).wait();
  EXPECT_FALSE(Bundle::from_bytes(too_new).runs_on(device));
  EXPECT_THAT(failure_of([&] { device.build(too_new); }), HasSubstr("none of the bundle's code"));
}

TEST(CudaDriver, ListingDescribesDevicesAndMakesNoContext) {
  const std::vector<DeviceInfo> devices = Runtime().list_devices("cuda");
  ASSERT_EQ(devices.size(), 2);
  const gantry_device_info& second = *devices[1];
  EXPECT_STREQ(second.name, "Fake one");
  EXPECT_STREQ(second.driver_version, "580.1 (CUDA 13.0)");
  EXPECT_THAT(second.toolkit_version, HasSubstr("NVRTC 1"));
  EXPECT_EQ(second.compute_major, 9);
  EXPECT_EQ(second.local_memory, 227 << 10);
  EXPECT_EQ(second.free_memory, 12345);
  EXPECT_EQ(devices[0]->free_memory, GANTRY_UNKNOWN_SIZE);
  EXPECT_THAT(fake.primary_retains, ElementsAre(0, 0));
}

TEST(CudaDriver, ChoosingDeviceOneLeavesDeviceZeroAlone) {
  const Runtime runtime;
  const Device device = runtime.device("cuda:device=1");
  runtime.list_devices("cuda");
  EXPECT_THAT(device.upload(std::vector{1, 2}).read<int>(), ElementsAre(1, 2));
  EXPECT_THAT(fake.primary_retains, ElementsAre(0, 1));
}

class FakeGpu : public DeviceTest {
 protected:
  FakeGpu() : DeviceTest("cuda") {}

  Kernel portable(const std::string& source) const { return device.build(source).kernel("k"); }
  Program native() const { return device.build(".version 8.0", {.language = "ptx"}); }
};

TEST_F(FakeGpu, ServesNewThreadsWithNoSetUp) {
  const Kernel kernel = portable("kernel void k(global int* x) { *x = 1; }");
  std::thread([&] {
    const Buffer buffer = device.allocate<int>(1);
    device.create_stream().launch(kernel, {{1}}, buffer).wait();
  }).join();
  EXPECT_EQ(fake.launches.size(), 1);
}

TEST_F(FakeGpu, FillsWithPatternsOfEveryWidth) {
  const auto check = [&]<typename T>(T pattern) {
    const Buffer whole = device.upload(std::vector<T>(7));
    device.stream().fill(whole.view(1, 5), pattern).wait();
    EXPECT_THAT(whole.read<T>(),
                ElementsAre(T{}, pattern, pattern, pattern, pattern, pattern, T{}));
  };
  check(std::uint8_t{0x12});
  check(std::uint16_t{0x1234});
  check(std::uint32_t{0x12345678});
  check(std::uint64_t{0x0123456789ABCDEF});
  check(std::uint64_t{0x0123456701234567});
  check(std::complex(0.1, 0.7));
  check(std::complex(0.1, 0.1));
}

TEST_F(FakeGpu, ZeroCopyBuffersAreHostMemory) {
  const auto maps_in_place = [](const Device& on) {
    const Buffer buffer = on.allocate<int>(1);
    return to_native(buffer.map<int>().data()) == interop::cuda::pointer(buffer);
  };
  EXPECT_FALSE(maps_in_place(device));
  const Device mapped = runtime.device("cuda:zero_copy=true");
  EXPECT_TRUE(mapped.supports(GANTRY_FEATURE_HOST_MAPPING));
  EXPECT_TRUE(maps_in_place(mapped));
}

TEST_F(FakeGpu, TimesEventsInSeconds) {
  const Event start = device.stream().record_timed();
  const Event end = device.stream().record_timed();
  end.wait();
  EXPECT_DOUBLE_EQ(end.seconds_since(start), 0.25);
}

TEST_F(FakeGpu, SplitsALaunchAtTheLimitOnGroups) {
  const Kernel kernel = portable("kernel void k(global int* x) { x[0] = get_group_id(1); }");
  const Buffer buffer = device.allocate<int>(1);
  fake.parameter_sizes = {8, 4};
  device.stream().launch(kernel, {.global = {4, 70'000}, .local = {2, 1}}, buffer).wait();
  const std::string pointer = bytes_of(interop::cuda::pointer(buffer));
  ASSERT_EQ(fake.launches.size(), 2);
  EXPECT_THAT(fake.launches[0].grid, ElementsAre(2, 65'535, 1));
  EXPECT_THAT(fake.launches[0].arguments, ElementsAre(pointer, bytes_of(0)));
  EXPECT_THAT(fake.launches[1].grid, ElementsAre(2, 70'000 - 65'535, 1));
  EXPECT_THAT(fake.launches[1].arguments, ElementsAre(pointer, bytes_of(65'535)));
}

TEST_F(FakeGpu, AGraphIsInstantiatedOnceAndChangedInPlace) {
  const Kernel kernel =
      portable("kernel void k(global int* x, int n) { x[get_global_id(0)] += n; }");
  const Buffer filled = device.allocate<std::uint32_t>(4);
  const Buffer copied = device.allocate<std::uint32_t>(4);
  fake.parameter_sizes = {8, 4};
  const Graph graph(device, {.fuse = false});
  graph.fill(filled, 1).copy(copied, filled).launch(kernel, {{4}}, filled, 1);
  const Stream stream = device.stream();
  stream.replay(graph)
      .replay(graph.set_argument(0, 1, 5).set_argument(2, 1, 7))
      .replay(graph)
      .wait();
  EXPECT_THAT(copied.read<std::uint32_t>(), testing::Each(5));
  EXPECT_EQ(fake.launches.at(0).arguments.at(1), bytes_of(1));
  EXPECT_EQ(fake.launches.at(2).arguments.at(1), bytes_of(7));
  EXPECT_EQ(fake.graphs_instantiated, 1);
  EXPECT_EQ(fake.nodes_updated, 2);

  // The same pattern size, but two nodes for one; and then a driver that refuses.
  stream.replay(graph.set_argument(0, 1, std::array{2, 2})).wait();
  stream.replay(graph.set_argument(0, 1, std::array{2, 3})).wait();
  EXPECT_THAT(copied.read<std::uint32_t>(), ElementsAre(2, 3, 2, 3));
  fake.refuses_node_updates = true;
  stream.replay(graph.set_argument(0, 1, std::array{4, 5})).wait();
  EXPECT_THAT(copied.read<std::uint32_t>(), ElementsAre(4, 5, 4, 5));
}

TEST(CudaDriver, OnlyAShortLaunchAfterALaunchStartsEarlyAndOnlyWhereThatExists) {
  const auto early_starts = [](int version, int capability) {
    fake.version = version;
    fake.capability = capability;
    fake.early_starts = 0;
    const Device device = Runtime().device("cuda");
    const Program program = device.build(R"(
      kernel void brief(global int* x) { x[get_global_id(0)]++; }
      kernel void looping(global int* x) { while (x[0] % 7 != 0) x[0] *= x[1]; })");
    const Kernel brief = program.kernel("brief");
    const Buffer x = device.allocate<int>(4);
    const Graph graph(device, {.fuse = false});
    graph.fill(x, 0).launch(brief, {{4}}, x).launch(brief, {{4}}, x);
    graph.launch(program.kernel("looping"), {{1}}, x).launch(brief, {{4}}, x);
    device.stream().replay(graph).wait();
    return fake.early_starts;
  };
  EXPECT_EQ(early_starts(13'000, 90), 2);
  EXPECT_EQ(early_starts(13'000, 86), 0);
}

TEST_F(FakeGpu, WrappedMemoryIsSeenToOverlapGantrysOwn) {
  const Buffer own = device.allocate<int>(8);
  const Buffer wrapped =
      device.wrap({{"pointer", interop::cuda::pointer(own)}}, GANTRY_DTYPE_INT32, 4);
  EXPECT_NO_THROW(device.stream().copy(own.view(4, 4), wrapped).wait());
  EXPECT_THAT(failure_of([&] { device.stream().copy(own.view(3, 4), wrapped); }),
              HasSubstr("overlap"));
}

TEST_F(FakeGpu, NoLibraryGetsMemoryThatStartsInsideAComplexNumber) {
  const Buffer own = device.allocate<float>(1024);
  const Buffer askew =
      device.wrap({{"pointer", interop::cuda::pointer(own) + 4}}, GANTRY_DTYPE_COMPLEX64, 64);
  const Buffer out = device.allocate<std::complex<float>>(64);
  EXPECT_THAT(failure_of([&] { device.stream().run("fft", {out, askew}).wait(); }),
              HasSubstr("must be aligned to 8 bytes"));
}

TEST_F(FakeGpu, AsksForSharedMemoryBeyondTheStaticLimit) {
  const Kernel kernel = portable(R"(kernel void k(global int* x, local int* more) {
    local int large[20000];
    large[x[0]] = more[x[1]] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    x[2] = large[x[3]] + more[x[4]];
  })");
  device.stream().launch(kernel, {{1}}, device.allocate<int>(5), Local{64}).wait();
  EXPECT_EQ(fake.launches.at(0).shared_size, 80'064);
}

TEST_F(FakeGpu, AFaultSaysToRestart) {
  const Buffer buffer = device.allocate<int>(1);
  fake.wait_result = CUDA_ERROR_ILLEGAL_ADDRESS;
  EXPECT_THAT(failure_of([&] { device.stream().fill(buffer, 1).wait(); }),
              HasSubstr("restart the process"));
}

TEST_F(FakeGpu, RefusesToWrapMemoryOfAnotherGpu) {
  const Buffer other = runtime.device("cuda:device=1").allocate<int>(4);
  EXPECT_THAT(failure_of([&] {
                interop::cuda::wrap(device, interop::cuda::pointer(other), GANTRY_DTYPE_INT32, 4);
              }),
              HasSubstr("another GPU"));
}

TEST_F(FakeGpu, NativeKernelsHaveReadableNamesAndShareAModule) {
  fake.symbols = {"plain", "_Z5scaleIfEvPT_", "_ZN2ns4blurEPFviE", "_Z4twinPi", "_Z4twinPf"};
  const Program program = native();
  EXPECT_THAT(program.kernel_names(),
              ElementsAre("_Z4twinPf", "_Z4twinPi", "ns::blur", "plain", "scale<float>"));
  const int loaded = fake.modules_loaded;
  const Kernel first = program.kernel("plain");
  const Kernel second = program.kernel("scale<float>");
  device.stream().launch(first, {{1}}).launch(second, {{1}}).wait();
  EXPECT_EQ(fake.modules_loaded, loaded + 1);
}

TEST_F(FakeGpu, NativeKernelsTakeViewsValuesAndSharedMemory) {
  fake.symbols = {"k"};
  fake.parameter_sizes = {8, 8, 4};
  const Kernel kernel = native().kernel("k");
  const Buffer buffer = device.allocate<int>(8);
  const Stream stream = device.stream();
  stream.launch(kernel, {{64}, {32}}, buffer.view(3, 1), nullptr, 1.5F, Local{100'000}).wait();
  const FakeLaunch& launch = fake.launches.at(0);
  EXPECT_THAT(launch.grid, ElementsAre(2, 1, 1));
  EXPECT_EQ(launch.shared_size, 100'000);
  EXPECT_THAT(launch.arguments, ElementsAre(bytes_of(interop::cuda::pointer(buffer) + 12),
                                            bytes_of(CUdeviceptr{0}), bytes_of(1.5F)));

  const auto refusal = [&](const Range& range) {
    return failure_of([&] { stream.launch(kernel, range, buffer, buffer, 1).wait(); });
  };
  EXPECT_THAT(refusal({.global = {8}, .offset = {1}}), HasSubstr("global offset"));
  EXPECT_THAT(refusal({{1, 70'000}, {1, 1}}), HasSubstr("65535 groups on axis y"));
}

TEST_F(FakeGpu, NativeSourceGetsItsDefinesHeadersAndMessages) {
  const ScratchFolder folder;
  folder.write("beside.h", "static_assert(sizeof(TEXT) == 6);\n");
  const std::string path = folder.write("k.cu", "#include <cuda_fp16.h>\n#include \"beside.h\"\n");
  EXPECT_NO_THROW(device.build_file(path, {.defines = {"TEXT=\"a -Db\""}}));
  EXPECT_THAT(failure_of([&] { device.build_file(folder.write("bad.cu", "\n__global__ oops;")); }),
              HasSubstr("bad.cu(2)"));
  EXPECT_THAT(failure_of([&] { device.build("\177ELF", {.language = "cubin"}); }),
              HasSubstr("not a cubin"));
}

}  // namespace
}  // namespace gantry::test
