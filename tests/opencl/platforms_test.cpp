// The backend on a fake driver, see fake/icd.cpp: listing and choosing among its platforms, and
// meeting limits that the drivers at hand do not have.
#include <dlfcn.h>

#include <utility>

#include "common/device_test.hpp"
#include "common/install_tree.hpp"
#include "common/scratch.hpp"
#include "fake/state.hpp"

namespace gantry::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string fake_driver_path() {
  return install_tree() / "lib/gantry-tests/opencl-platforms/icd.so";
}

FakeOpenCl& load_fake_driver() {
  void* const library = dlopen(fake_driver_path().c_str(), RTLD_NOW);
  if (library == nullptr) throw std::runtime_error(dlerror());
  return *reinterpret_cast<decltype(&fake_opencl)>(dlsym(library, "fake_opencl"))();
}

class OpenClPlatforms : public testing::Test {
 protected:
  OpenClPlatforms() {
    fake = {};
    vendors.write("fake.icd", fake_driver_path() + "\n");
    setenv("OCL_ICD_VENDORS", vendors.path().c_str(), 1);
    setenv("OCL_ICD_PLATFORM_SORT", "none", 1);
    unsetenv("OCL_ICD_FILENAMES");
  }

  std::vector<std::string> listed(const std::string& backend) const {
    std::vector<std::string> names;
    for (const DeviceInfo& device : runtime.list_devices(backend)) {
      names.push_back(std::to_string(device->id) + " " + device->name);
    }
    return names;
  }
  std::string chosen(const std::string& backend) const {
    return runtime.choose(backend).chosen.value().device.value()->name;
  }

  // It takes a buffer, which may be null, and `more`.
  Kernel build(const std::string& more, const std::string& value,
               const char* backend = "opencl") const {
    return runtime.device(backend)
        .build(
            "constant int table[3] = {5, 6, 7}; typedef struct { int at[100]; } Large;"
            "kernel void k(global int* x" +
            more + ") { int i = get_global_id(0); if (x) x[i] = " + value + "; }")
        .kernel("k");
  }
  Stream stream() const { return runtime.device("opencl").stream(); }

  FakeOpenCl& fake = load_fake_driver();
  ScratchFolder vendors;
  Runtime runtime;
};

TEST_F(OpenClPlatforms, IdsRunOverAllPlatformsOrWithinTheOneThatIsSet) {
  EXPECT_THAT(listed("opencl"), ElementsAre("0 Processor", "1 Narrow", "2 Integrated", "3 Discrete",
                                            "4 Custom", "5 Short", "6 Truncating", "7 Small"));
  EXPECT_THAT(listed("opencl:platform=1"), ElementsAre("0 Narrow", "1 Integrated", "2 Discrete"));
  EXPECT_EQ(chosen("opencl:platform=1,device=1"), "Integrated");
}

TEST_F(OpenClPlatforms, PreferGpuReachesAcrossPlatforms) {
  EXPECT_EQ(chosen("opencl"), "Discrete");
  EXPECT_EQ(chosen("opencl:prefer_gpu=false"), "Processor");
}

TEST_F(OpenClPlatforms, DevicesAreDescribed) {
  const std::vector<DeviceInfo> devices = runtime.list_devices("opencl");
  ASSERT_EQ(devices.size(), 8);
  EXPECT_TRUE(devices[0]->is_software);
  EXPECT_EQ(devices[0]->platform, GANTRY_PLATFORM_INTEL);
  EXPECT_THAT(devices[1]->unusable_reason, HasSubstr("64 bits"));
  EXPECT_EQ(devices[3]->platform, GANTRY_PLATFORM_AMD);
  EXPECT_EQ(devices[3]->features, GANTRY_FEATURE_FP16 | GANTRY_FEATURE_ATOMICS);
  EXPECT_THAT(devices[4]->unusable_reason, HasSubstr("CL_INVALID_VALUE"));
  EXPECT_THAT(devices[5]->unusable_reason, HasSubstr("no 64-bit integers"));
  EXPECT_THAT(devices[6]->unusable_reason, HasSubstr("round to nearest"));
  EXPECT_EQ(devices[7]->unusable_reason, nullptr);
}

TEST_F(OpenClPlatforms, AWrongPlatformIsAnErrorEvenInAList) {
  const Runtime listing(Config::from_yaml(
      "{backend: [opencl, cpu], backends: {opencl: {platform_id: 3}}, use_environment: false}"));
  EXPECT_THAT(
      failure_of([&] { listing.device(); }),
      HasSubstr("platform_id is 3, but the OpenCL platforms are 0 (Intel(R) OpenCL), 1 (AMD"));
}

TEST_F(OpenClPlatforms, AnEmbeddedDeviceGetsOnlyWhatItsProfilePromises) {
  const auto source_on = [&](const char* backend) {
    build(", Large large", "large.at[i] + table[i]", backend).max_group_size();
    return fake.source;
  };
  EXPECT_THAT(source_on("opencl"), AllOf(HasSubstr("Block block"), HasSubstr("constant uchar")));
  EXPECT_THAT(source_on("opencl:device=7"),
              AllOf(HasSubstr("Block* block"), Not(HasSubstr("constant uchar"))));
}

TEST_F(OpenClPlatforms, GroupsShrinkToTheKernelsLimit) {
  fake.group_limit = 64;
  stream().launch(build("", "1"), {{1024}}, Buffer()).wait();
  EXPECT_EQ(fake.launches.at(0).local_x, 64);
}

TEST_F(OpenClPlatforms, NoDispatchIsWiderThan32Bits) {
  constexpr std::uint64_t kItems = std::uint64_t{3} << 32;
  stream().launch(build("", "get_local_id(0)"), {{kItems}, {1024}}, Buffer()).wait();
  std::uint64_t total = 0;
  for (const FakeOpenClLaunch& launch : fake.launches) {
    EXPECT_LE(launch.global_x, UINT32_MAX);
    total += launch.global_x;
  }
  EXPECT_EQ(total, kItems);
}

TEST_F(OpenClPlatforms, AnArgumentIsSetAgainOnlyIfItChangedOrTheDriverMayHaveLostIt) {
  const Kernel kernel = build(", local int* held, int n", "atomic_add(held, n)");
  // These use up the variants that know the local argument's size.
  for (std::uint64_t size = 8; size < 8 + 16; ++size)
    stream().launch(kernel, {{1}}, Buffer(), Local{size}, 0);
  const auto arguments_set_for = [&](int n) {
    fake.arguments_set = 0;
    stream().launch(kernel, {{1}}, Buffer(), Local{4}, n).wait();
    return fake.arguments_set;
  };
  EXPECT_EQ(arguments_set_for(1), 3);
  EXPECT_EQ(arguments_set_for(1), 0);
  fake.next_argument_status = CL_OUT_OF_HOST_MEMORY;
  EXPECT_THAT(failure_of([&] { arguments_set_for(2); }), HasSubstr("CL_OUT_OF_HOST_MEMORY"));
  EXPECT_EQ(arguments_set_for(1), 1);
}

TEST_F(OpenClPlatforms, TooMuchLocalMemoryIsNotTakenForALostDevice) {
  const Kernel kernel = build("", "2");
  const auto refusal = [&] {
    return failure_of([&] { stream().launch(kernel, {{1}}, Buffer()); });
  };
  fake.launch_status = CL_OUT_OF_RESOURCES;
  EXPECT_THAT(refusal(), HasSubstr("may be lost"));
  fake.local_memory = 1025;
  EXPECT_THAT(refusal(), HasSubstr("needs 1025 bytes of local memory"));
}

TEST_F(OpenClPlatforms, TheCacheHoldsTheDriversBinaryIfThereIsOne) {
  const auto binaries_loaded_for = [&](const char* value) {
    for (int round = 0; round < 2; ++round) build("", value).max_group_size();
    return std::exchange(fake.binaries_loaded, 0);
  };
  EXPECT_EQ(binaries_loaded_for("3"), 1);
  EXPECT_FALSE(fake.had_options);
  fake.binary = "";
  EXPECT_EQ(binaries_loaded_for("4"), 0);
}

TEST_F(OpenClPlatforms, NativeKernelsOfOneBuildShareAProgram) {
  const Program program = runtime.device("opencl").build("", {.language = "opencl-native"});
  stream().launch(program.kernel("a"), {{1}}).launch(program.kernel("b"), {{1}}).wait();
  EXPECT_EQ(fake.binaries_loaded, 1);
}

}  // namespace
}  // namespace gantry::test
