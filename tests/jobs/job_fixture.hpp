// A folder with a few kernels, and a CPU device to run jobs on.
#ifndef GANTRY_TESTS_JOBS_JOB_FIXTURE_HPP
#define GANTRY_TESTS_JOBS_JOB_FIXTURE_HPP

#include <gmock/gmock.h>

#include "arrays.hpp"
#include "common/scratch.hpp"
#include "gantry/config.hpp"
#include "gantry/job.hpp"
#include "gantry/runtime.hpp"

namespace gantry::test {

class JobFixture : public testing::Test {
 protected:
  JobFixture() {
    folder.write("k.cl", R"(
      kernel void add(global int* x, int step) { x[get_global_id(0)] += step; }
      kernel void scale(global float* y, global const float* x, float gain) {
        y[get_global_id(0)] = gain * x[get_global_id(0)];
      })");
    save(folder.path("x.npy"), array_of<float>({2, 3}, {1, 2, 3, 4, 5, 6}));
  }

  Job load(const std::string& text, const JobOptions& options = {}) {
    return {device, folder.write("job.yaml", text), options};
  }
  Job run(const std::string& text, const JobOptions& options = {}) {
    Job job = load(text, options);
    job.run(stream);
    stream.wait();
    return job;
  }

  ScratchFolder folder;
  Runtime runtime{Config::from_string("cpu").set_use_environment(false)};
  Device device = runtime.device();
  Stream stream = device.stream();
};

}  // namespace gantry::test

#endif  // GANTRY_TESTS_JOBS_JOB_FIXTURE_HPP
