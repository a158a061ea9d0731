// The fixture of the Vulkan tests. Each opens the first Vulkan device anew, through the disguise.
#pragma once

#include <gmock/gmock.h>

#include <numeric>
#include <string>
#include <vector>

#include "common/scratch.hpp"
#include "disguise.hpp"
#include "gantry/gantry.hpp"

namespace gantry::test {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

class VulkanTest : public testing::Test {
 protected:
  // Takes the disguise off. Skips the test if there is no device and none is required.
  void SetUp() override;

  // Opens the device at first use, so a test may set the disguise before that.
  const Device& device() {
    if (!device_) device_ = runtime_.device("vulkan");
    return device_;
  }
  Stream stream() { return device().stream(); }
  const Runtime& runtime() const { return runtime_; }
  // The kernel `k` of the program k.cl.
  Kernel kernel(const std::string& source) {
    return device().build(source, {}, "k.cl").kernel("k");
  }

 private:
  Runtime runtime_;
  Device device_;
};

template <typename T = int>
std::vector<T> counting(std::size_t count, T first = 0) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline constexpr const char* kAddOne = "kernel void k(global int* x) { x[get_global_id(0)]++; }";

}  // namespace gantry::test
