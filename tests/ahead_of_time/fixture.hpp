// What the tests of the cache, targets, objects and bundles share.
#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "common/expect_error.hpp"
#include "common/install_tree.hpp"
#include "common/scratch.hpp"
#include "gantry/gantry.hpp"

namespace gantry::test {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

inline constexpr const char* kSaxpy = R"(
kernel void saxpy(global float* y, global const float* x, float a) {
  size_t i = get_global_id(0);
  y[i] = a * x[i] + y[i];
})";

// What the program's kernel `k(global int*)` writes.
inline int answer_of(const Program& program) {
  const Buffer out = program.device().allocate<int>(1);
  program.device().stream().launch(program.kernel("k"), {.global = {1}}, out).wait();
  return out.read<int>().at(0);
}

class AheadOfTime : public testing::Test {
 protected:
  static Runtime runtime_with(const std::string& yaml) {
    return Runtime(Config::from_yaml(yaml).set_use_environment(false));
  }

  std::string emit(const std::string& kind, const std::string& target,
                   const std::string& source = kSaxpy) const {
    return compile(runtime, source, {.targets = {target}, .emit = kind}, "k.cl").bytes;
  }

  // Whether the plugin is there, and can compile.
  bool compiles_for(const std::string& backend) const {
    const std::string failure = failure_of([&] { emit("bundle", backend); });
    return failure.find("unknown token") == std::string::npos &&
           failure.find("no NVRTC") == std::string::npos;
  }

  // Runs in the scratch folder, with the tree's programs on the path. All that it prints is `said`.
  bool shell(const std::string& command) {
    const int status = std::system(
        fmt::format("cd '{}' && unset GANTRY_CONFIG GANTRY_BACKEND && PATH='{}/bin':$PATH && "
                    "{{ {}\n}} >.said 2>&1",
                    folder.path(), install_tree().string(), command)
            .c_str());
    said = folder.read(".said");
    return status == 0;
  }

  // Makes job.yaml, which runs `k` of `program` and writes its answer to answer.bin.
  void write_job(const std::string& program) const {
    folder.write("job.yaml", fmt::format(R"(
programs: [{}]
buffers: {{out: {{dtype: int32, shape: [1]}}}}
steps: [{{kernel: k, global: [1], args: [out]}}]
outputs: {{out: answer.bin}})",
                                         program));
  }

  static std::string plugin_file(const std::string& name) {
    return install_tree() / "lib/gantry" / fmt::format("gantry-{}.so", name);
  }

  ScratchFolder folder;
  Runtime runtime = runtime_with("{backend: cpu, cache: false}");
  std::string said;
};

}  // namespace gantry::test
