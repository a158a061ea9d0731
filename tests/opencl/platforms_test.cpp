// Listing and choosing among the platforms of a fake driver; see fake/icd.cpp.
#include "common/device_test.hpp"
#include "common/install_tree.hpp"
#include "common/scratch.hpp"

namespace gantry::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class OpenClPlatforms : public testing::Test {
 protected:
  OpenClPlatforms() {
    vendors.write("fake.icd",
                  install_tree().string() + "/lib/gantry-tests/opencl-platforms/icd.so\n");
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

  ScratchFolder vendors;
  Runtime runtime;
};

TEST_F(OpenClPlatforms, IdsRunOverAllPlatformsOrWithinTheOneThatIsSet) {
  EXPECT_THAT(listed("opencl"),
              ElementsAre("0 Processor", "1 Narrow", "2 Integrated", "3 Discrete"));
  EXPECT_THAT(listed("opencl:platform=1"), ElementsAre("0 Narrow", "1 Integrated", "2 Discrete"));
  EXPECT_EQ(chosen("opencl:platform=1,device=1"), "Integrated");
}

TEST_F(OpenClPlatforms, PreferGpuReachesAcrossPlatforms) {
  EXPECT_EQ(chosen("opencl"), "Discrete");
  EXPECT_EQ(chosen("opencl:prefer_gpu=false"), "Processor");
}

TEST_F(OpenClPlatforms, DevicesAreDescribed) {
  const std::vector<DeviceInfo> devices = runtime.list_devices("opencl");
  ASSERT_EQ(devices.size(), 4);
  EXPECT_TRUE(devices[0]->is_software);
  EXPECT_EQ(devices[0]->platform, GANTRY_PLATFORM_INTEL);
  EXPECT_THAT(devices[1]->unusable_reason, HasSubstr("64 bits"));
  EXPECT_EQ(devices[3]->platform, GANTRY_PLATFORM_AMD);
  EXPECT_EQ(devices[3]->features, GANTRY_FEATURE_FP16 | GANTRY_FEATURE_ATOMICS);
}

TEST_F(OpenClPlatforms, AWrongPlatformIsAnErrorEvenInAList) {
  const Runtime listing(Config::from_yaml(
      "{backend: [opencl, cpu], backends: {opencl: {platform_id: 2}}, use_environment: false}"));
  EXPECT_THAT(
      failure_of([&] { listing.device(); }),
      HasSubstr("platform_id is 2, but the OpenCL platforms are 0 (Intel(R) OpenCL), 1 (AMD"));
}

}  // namespace
}  // namespace gantry::test
