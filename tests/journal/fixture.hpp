// A runtime whose log is kept for a test to read.
#pragma once

#include <gmock/gmock.h>

#include <mutex>
#include <string>
#include <vector>

#include "common/expect_error.hpp"
#include "common/install_tree.hpp"
#include "common/scratch.hpp"
#include "gantry/gantry.hpp"
#include "runtime/mock/control.hpp"

namespace gantry::test {

inline constexpr const char* kAdd =
    "kernel void add(global int* x, int n) { x[get_global_id(0)] += n; }";

class JournalTest : public testing::Test {
 protected:
  Config config(gantry_log_level level = GANTRY_LOG_DEBUG) {
    return Config().set_use_environment(false).set_backend("cpu").set_log(
        level, [this](gantry_log_level of_message, std::string_view message) {
          const std::lock_guard lock(mutex_);
          lines.push_back(std::string(name_of(of_message)) + ": " + std::string(message));
        });
  }
  Config mock_config() {
    return config().set_backend("mock").set_plugin_dirs(
        {install_tree() / "lib/gantry-tests/runtime"});
  }
  // Every program then has one kernel, `k`, with no parameters.
  mock::Script& script_of(const Runtime& runtime) {
    const auto& control = runtime.extension<mock::Control>("mock", mock::kControlName);
    return const_cast<mock::Control&>(control).script = {.manifest = &manifest_};
  }

  // Matches `lines` if one has this form, which is a regular expression.
  static auto has_line(const std::string& form) {
    return testing::Contains(testing::MatchesRegex(form));
  }

  ScratchFolder folder;
  std::vector<std::string> lines;

 private:
  std::mutex mutex_;
  const gantry_kernel_info info_{.struct_size = sizeof info_, .name = "k", .location = {"k.cl"}};
  const gantry_kernel_info* kernel_ = &info_;
  const gantry_manifest manifest_{sizeof manifest_, 1, &kernel_};
};

}  // namespace gantry::test
