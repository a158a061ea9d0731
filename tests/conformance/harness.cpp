#include "harness.hpp"

#include <algorithm>
#include <filesystem>
#include <locale>
#include <map>
#include <sstream>

#include "common/install_tree.hpp"

namespace gantry::conformance {
namespace {

const Runtime& shared_runtime() {
  static const Runtime runtime;
  return runtime;
}

std::filesystem::path kernel_folder() { return test::install_tree() / "share/gantry/conformance"; }

}  // namespace

std::vector<std::string> backends_under_test() {
  std::vector<std::string> backends = test::words_in_variable("GANTRY_TEST_BACKENDS", ";");
  if (!backends.empty()) return backends;
  for (const BackendReport& installed : shared_runtime().backends()) {
    backends.push_back(installed.name);
  }
  // A required backend whose plugin is missing must fail too.
  for (const std::string& name : test::required_backends()) {
    if (std::ranges::count(backends, name) == 0) backends.push_back(name);
  }
  return backends;
}

std::string backend_label(const testing::TestParamInfo<std::string>& backend) {
  std::string label = backend.param;
  std::ranges::replace_if(
      label, [](char c) { return !std::isalnum(c, std::locale::classic()); }, '_');
  return label;
}

void BackendTest::SetUp() {
  try {
    device_ = runtime().device(backend());
  } catch (const Error& error) {
    if (error.status() != GANTRY_ERROR_UNAVAILABLE || is_required(backend())) throw;
    GTEST_SKIP() << error.what();
  }
}

const Runtime& BackendTest::runtime() { return shared_runtime(); }

Kernel BackendTest::kernel(const std::string& file, const std::string& name) const {
  static std::map<std::pair<std::string, std::string>, Program> programs;
  Program& program = programs[{backend(), file}];
  if (!program) program = device_.build_file(kernel_folder() / file);
  return program.kernel(name);
}

}  // namespace gantry::conformance
