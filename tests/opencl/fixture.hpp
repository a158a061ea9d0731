// The OpenCL device that Gantry picks.
#pragma once

#include "common/device_test.hpp"
#include "common/scratch.hpp"

namespace gantry::test {

class OpenCl : public DeviceTest {
 protected:
  OpenCl() : DeviceTest("opencl") {}
};

}  // namespace gantry::test
