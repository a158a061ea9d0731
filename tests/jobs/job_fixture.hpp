// A folder with a few kernels, and a CPU device to run jobs on.
#ifndef GANTRY_TESTS_JOBS_JOB_FIXTURE_HPP
#define GANTRY_TESTS_JOBS_JOB_FIXTURE_HPP

#include <gmock/gmock.h>

#include <atomic>

#include "common/scratch.hpp"
#include "gantry/config.hpp"
#include "gantry/job.hpp"
#include "gantry/runtime.hpp"
#include "gantry/support/yaml.hpp"
#include "sample_jobs.hpp"

namespace gantry::test {

class JobFixture : public testing::Test {
 protected:
  JobFixture() {
    folder.write("k.cl", R"(
      kernel void add(global int* x, int step) { x[get_global_id(0)] += step; }
      kernel void copy(global int* y, global const int* x) { y[get_global_id(0)] = x[get_global_id(0)]; }
      kernel void scale(global float* y, global const float* x, float gain) {
        y[get_global_id(0)] = gain * x[get_global_id(0)];
      })");
    save(folder.path("x.npy"), array_of<float>({2, 3}, {1, 2, 3, 4, 5, 6}));
  }

  Config counting(Config config) {
    config.set_use_environment(false).set_log(
        GANTRY_LOG_INFO, [this](gantry_log_level, std::string_view line) {
          if (line.starts_with("compile") || line.starts_with("translate")) ++builds;
        });
    return config;
  }

  Job open(const std::string& text, const JobOptions& options = {}) {
    return {device, folder.write("job.yaml", text), options};
  }
  // These two keep every buffer.
  Job load(const std::string& text, JobOptions options = {}) {
    const yaml::Node root = yaml::parse(text, "job.yaml");
    if (const yaml::Node* buffers = root.is_map() ? root.find("buffers") : nullptr) {
      for (const yaml::Entry& buffer : buffers->entries()) options.keep.push_back(buffer.name());
    }
    return open(text, options);
  }
  Job run(const std::string& text, const JobOptions& options = {}) {
    Job job = load(text, options);
    job.run(stream);
    stream.wait();
    return job;
  }

  ScratchFolder folder;
  std::atomic<int> builds = 0;  // Of programs and of kernels' code.
  Runtime runtime{counting(Config::from_string("cpu"))};
  Device device = runtime.device();
  Stream stream = device.stream();
};

}  // namespace gantry::test

#endif  // GANTRY_TESTS_JOBS_JOB_FIXTURE_HPP
