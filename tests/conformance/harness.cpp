#include "harness.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <locale>
#include <map>
#include <sstream>

namespace gantry::conformance {
namespace {

// Spaces separate the words, as does each of `separators`.
std::vector<std::string> words_in_variable(const char* name, const std::string& separators) {
  const char* value = std::getenv(name);
  std::string text = value == nullptr ? "" : value;
  for (const char separator : separators) std::ranges::replace(text, separator, ' ');
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

std::vector<std::string> required_backends() {
  return words_in_variable("GANTRY_REQUIRE_BACKENDS", ";,");
}

const Runtime& shared_runtime() {
  static const Runtime runtime;
  return runtime;
}

std::filesystem::path kernel_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() /
         "share/gantry/conformance";
}

}  // namespace

bool is_required(const std::string& backend) {
  return std::ranges::count(required_backends(), backend.substr(0, backend.find(':'))) > 0;
}

std::vector<std::string> backends_under_test() {
  std::vector<std::string> backends = words_in_variable("GANTRY_TEST_BACKENDS", ";");
  if (!backends.empty()) return backends;
  for (const BackendReport& installed : shared_runtime().backends()) {
    backends.push_back(installed.name);
  }
  // A required backend whose plugin is missing must fail too.
  for (const std::string& name : required_backends()) {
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
