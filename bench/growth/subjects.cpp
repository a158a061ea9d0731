#include "subjects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>
#include <stdexcept>

#include "gantry/gantry.hpp"
#include "gantry/job.hpp"

namespace gantry::bench {
namespace {

void expect_count(std::int64_t found, std::int64_t count) {
  if (found != count) throw std::runtime_error(fmt::format("it gave {}, not {}", found, count));
}

// Reads, plans and runs a job whose steps bring its buffer `last` to `count`.
Task job_task(const Device& device, const std::string& folder, const std::string& buffers,
              const std::string& steps, int count) {
  std::ofstream(folder + "/next.cl") << R"(
      kernel void next(global int* y, global const int* x) {
        y[get_global_id(0)] = x[get_global_id(0)] + 1;
      })";
  std::ofstream(folder + "/job.yaml")
      << "programs: [next.cl]\noutputs: {last: last.npy}\nbuffers:\n"
      << buffers << "steps:\n"
      << steps;
  return [=] {
    Job job(device, folder + "/job.yaml");
    job.run(device.stream());
    expect_count(job.buffer("last").read<int>().back(), count);
  };
}

std::string buffer_line(const std::string& name) {
  return fmt::format("  {}: {{dtype: int32, shape: [256]}}\n", name);
}

std::string step_line(const std::string& to, const std::string& from) {
  return fmt::format("  - {{kernel: next, global: [256], args: [{}, {}]}}\n", to, from);
}

// Two buffers take turns.
Task job_steps(const Device& device, const std::string& folder, int count) {
  std::string steps;
  for (int left = count; left > 0; --left) {
    steps += left % 2 == 1 ? step_line("last", "other") : step_line("other", "last");
  }
  return job_task(device, folder, buffer_line("last") + buffer_line("other"), steps, count);
}

// A step leads from each to the next.
Task job_buffers(const Device& device, const std::string& folder, int count) {
  const auto name = [&](int i) { return i == count ? "last" : fmt::format("b{}", i); };
  std::string buffers = buffer_line(name(0));
  std::string steps;
  for (int i = 1; i <= count; ++i) {
    buffers += buffer_line(name(i));
    steps += step_line(name(i), name(i - 1));
  }
  return job_task(device, folder, buffers, steps, count);
}

// Of mixed sizes. All are allocated and filled, and then freed in another order.
Task live_buffers(const Device& device, const std::string& /*folder*/, int count) {
  return [=] {
    std::minstd_rand random;
    const Stream stream = device.stream();
    std::vector<Buffer> buffers;
    for (int i = 1; i <= count; ++i) {
      stream.fill(buffers.emplace_back(device.allocate<int>(1 + random() % 1024)), i);
    }
    stream.wait();
    expect_count(buffers.back().read<int>().back(), count);
    std::ranges::shuffle(buffers, random);
  };
}

// The program is built, and each of its kernels is launched once.
Task program_kernels(const Device& device, const std::string& /*folder*/, int count) {
  std::string source;
  for (int i = 0; i < count; ++i) {
    source += fmt::format("kernel void k{0}(global int* x) {{ x[get_global_id(0)] += {0}; }}\n", i);
  }
  return [=] {
    const Program program = device.build(source);
    const Buffer x = device.upload(std::vector<int>(256));
    for (int i = 0; i < count; ++i) {
      device.stream().launch(program.kernel(fmt::format("k{}", i)), {.global = {256}}, x);
    }
    expect_count(x.read<int>().back(), count * (count - 1) / 2);
  };
}

// A runtime loads them, and lists their operations.
Task folder_plugins(const Device& /*device*/, const std::string& folder, int count) {
  for (int i = 0; i < count; ++i) {
    std::filesystem::copy_file(program_folder() + "../lib/gantry-bench/gantry-bench-plugin.so",
                               fmt::format("{}/copy-{}.so", folder, i));
  }
  return [=] {
    expect_count(std::ssize(Runtime(Config().set_plugin_dirs({folder})).operations()), count);
  };
}

}  // namespace

std::vector<Subject> growth_subjects() {
  return {{"a job's steps", 500, job_steps},
          {"a job's buffers", 500, job_buffers},
          {"live buffers", 10'000, live_buffers},
          {"a program's kernels", 50, program_kernels},
          {"plugins in a folder", 50, folder_plugins}};
}

}  // namespace gantry::bench
