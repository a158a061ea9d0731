// The fixture for the tests of one backend.
#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <string>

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
      const char* const required = std::getenv("GANTRY_REQUIRE_BACKENDS");
      if (error.status() != GANTRY_ERROR_UNAVAILABLE ||
          (required != nullptr && std::string(required).find(backend) != std::string::npos)) {
        throw;
      }
      GTEST_SKIP() << error.what();
    }
  }

  std::string backend;
  Runtime runtime;
  Device device;
};

}  // namespace gantry::test
