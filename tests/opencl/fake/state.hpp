// What a test can set and see of the fake OpenCL driver. It builds anything, and only records
// launches.
#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <string>
#include <vector>

namespace gantry::test {

struct FakeOpenClLaunch {
  std::size_t global_x;
  std::size_t local_x;
};

struct FakeOpenCl {
  // Of every kernel.
  std::size_t group_limit = 1024;
  cl_ulong local_memory = 0;
  std::string binary = "binary";
  cl_int launch_status = CL_SUCCESS;
  cl_int next_argument_status = CL_SUCCESS;

  std::string source;  // The latest.
  int binaries_loaded = 0;
  bool had_options = false;  // The latest build.
  int arguments_set = 0;
  std::vector<FakeOpenClLaunch> launches;
};

}  // namespace gantry::test

extern "C" __attribute__((visibility("default"))) gantry::test::FakeOpenCl* fake_opencl();
