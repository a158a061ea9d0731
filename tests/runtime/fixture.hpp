// A runtime on the mock backend, with kernels that exist only as manifests.
#pragma once

#include <gmock/gmock.h>

#include <cstring>
#include <string>
#include <vector>

#include "common/expect_error.hpp"
#include "common/gate.hpp"
#include "gantry/gantry.hpp"
#include "mock/control.hpp"

namespace gantry::test {

gantry_parameter pointer(const char* type, const char* name, gantry_dtype dtype,
                         std::uint32_t width = 1);
gantry_parameter value(const char* type, const char* name, gantry_dtype dtype,
                       std::uint32_t width = 1);
gantry_parameter local(const char* name);
gantry_parameter hidden(gantry_hidden what, std::uint32_t index = 0);

inline const gantry_parameter kOut = pointer("global float*", "out", GANTRY_DTYPE_FLOAT32);
inline const gantry_parameter kIn = pointer("const global float*", "in", GANTRY_DTYPE_FLOAT32);
inline const gantry_parameter kCount = value("int", "n", GANTRY_DTYPE_INT32);

template <typename T>
T value_of(const mock::Launch::Argument& argument) {
  T result{};
  EXPECT_EQ(argument.value.size(), sizeof result);
  std::memcpy(&result, argument.value.data(), std::min(sizeof result, argument.value.size()));
  return result;
}

Config mock_config();

// After each test, nothing of the backend's may be left.
class MockTest : public testing::Test {
 protected:
  MockTest();
  ~MockTest() override;

  // Makes every program hold one kernel, `k` at k.cl:1:13, with these parameters and with `info`.
  void declare(std::vector<gantry_parameter> parameters);
  Kernel kernel(std::vector<gantry_parameter> parameters);

  // Launches and waits, and returns what the backend got.
  template <typename... Values>
  mock::Launch launched(const Kernel& which, const Range& range, const Values&... values) {
    stream.wait();
    launches.clear();
    stream.launch(which, range, values...).wait();
    return launches.at(0);
  }
  // Makes launches wait for the gate.
  void hold_launches(const Gate& gate) {
    script.on_launch = [pass = gate.waiter()](const mock::Launch&) { pass(); };
  }

  Runtime runtime{mock_config()};
  mock::Control& control;
  mock::Script& script = control.script;
  std::vector<mock::Launch> launches;
  gantry_kernel_info info{.struct_size = sizeof info, .name = "k", .location = {"k.cl", 1, 13}};
  Device device = runtime.device();
  Stream stream = device.stream();
  Buffer floats = device.allocate<float>(64);

 private:
  std::vector<gantry_parameter> parameters_;
  std::vector<const gantry_parameter*> pointers_;
  const gantry_kernel_info* kernel_ = &info;
  gantry_manifest manifest_{sizeof manifest_, 1, &kernel_};
};

}  // namespace gantry::test
