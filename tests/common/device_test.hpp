// What the tests of one backend share: its device, and the files installed beside the program.
#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "gantry/gantry.hpp"

namespace gantry::test {

// `relative` is to the root of the build tree or the install tree.
inline std::string installed(const std::string& relative) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / relative;
}

// Skips if the backend has no device, unless GANTRY_REQUIRE_BACKENDS names it.
class DeviceTest : public testing::Test {
 protected:
  explicit DeviceTest(std::string name, const Config& config = {})
      : backend(std::move(name)), runtime(config) {}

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
