// The fixture for the tests of one backend.
#pragma once

#include <gmock/gmock.h>

#include <string>

#include "common/required_backends.hpp"
#include "gantry/gantry.hpp"

namespace gantry::test {

// Skips if the backend has no device, unless GANTRY_REQUIRE_BACKENDS names it.
class DeviceTest : public testing::Test {
 protected:
  explicit DeviceTest(std::string name) : backend(std::move(name)) {}

  void SetUp() override {
    try {
      device = runtime.device(backend);
    } catch (const Error& error) {
      if (error.status() != GANTRY_ERROR_UNAVAILABLE || is_required(backend)) throw;
      GTEST_SKIP() << error.what();
    }
  }

  std::string backend;
  Runtime runtime;
  Device device;
};

}  // namespace gantry::test
