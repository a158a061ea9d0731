// The time from the start of a process to its first result, with and without cached kernels.
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <stdexcept>
#include <system_error>

#include "tables.hpp"
#include "temporary_folder.hpp"

namespace gantry::bench {
namespace {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;

constexpr int kStarts = 3;

struct Child {
  std::string label;
  Strings arguments;
  Strings variables;
};

// This process's environment, with `variables` in the place of those of the same names.
Strings environment_with(Strings variables) {
  const auto name_of = [](const std::string& variable) {
    return variable.substr(0, variable.find('='));
  };
  std::set<std::string> names;
  for (const std::string& variable : variables) names.insert(name_of(variable));
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    if (!names.contains(name_of(*inherited))) variables.emplace_back(*inherited);
  }
  return variables;
}

std::vector<char*> pointers_to(Strings& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// The child writes a byte when it has its result, so its exit is not timed.
double seconds_to_first_result(Child child, const TemporaryFolder& cache) {
  child.arguments.insert(child.arguments.begin(), program_folder() + "gantry-bench-first-result");
  child.variables.insert(
      child.variables.end(),
      {"XDG_CACHE_HOME=" + cache.path(), "POCL_CACHE_DIR=" + cache.path(), "POCL_KERNEL_CACHE=1"});
  Strings environment = environment_with(child.variables);
  const std::vector<char*> argv = pointers_to(child.arguments), envp = pointers_to(environment);

  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  pid_t pid = 0;
  int error = 0;
  char byte = 0;
  bool has_result = false;
  const double seconds = seconds_of([&] {
    error = posix_spawn(&pid, argv[0], &actions, nullptr, argv.data(), envp.data());
    close(ends[1]);
    has_result = read(ends[0], &byte, 1) == 1;
  });
  close(ends[0]);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), argv[0]);
  int status = 0;
  waitpid(pid, &status, 0);
  if (!has_result || status != 0) throw std::runtime_error("the child process failed");
  return seconds;
}

// The loader starts every driver that it finds, so each gets a folder that lists it alone.
void add_peers(std::vector<Child>& children, const TemporaryFolder& lists) {
  const char* chosen = std::getenv("OCL_ICD_VENDORS");
  std::error_code none;
  for (const fs::path& file : std::set<fs::path>(
           fs::directory_iterator(chosen != nullptr ? chosen : "/etc/OpenCL/vendors", none), {})) {
    if (file.extension() != ".icd") continue;
    const fs::path folder = lists.path() / file.stem();
    fs::create_directory(folder);
    fs::copy_file(file, folder / file.filename());
    children.push_back({file.stem(), {}, {"OCL_ICD_VENDORS=" + folder.string()}});
  }
}

}  // namespace

void add_startup(const Plan& plan, Report& report) {
  const TemporaryFolder lists;
  std::vector<Child> children;
  children.reserve(plan.runners.size());
  for (const std::string& backend : plan.backends) children.push_back({backend, {backend}});
  if (!plan.is_gpu && plan.runners.size() > plan.backends.size()) add_peers(children, lists);

  Strings labels;
  Measurements cold, warm;
  for (const Child& child : children) {
    labels.push_back(child.label);
    try {
      std::vector<double> first, second;
      for (int i = 0; i < kStarts; ++i) {
        const TemporaryFolder cache;
        first.push_back(seconds_to_first_result(child, cache));
        second.push_back(seconds_to_first_result(child, cache));
      }
      cold.push_back({median_of(first)});
      warm.push_back({median_of(second)});
    } catch (const std::exception& error) {
      cold.push_back({.failure = error.what()});
      warm.emplace_back();
    }
  }
  report.begin_table("startup", "Process start to first result: milliseconds", labels);
  const auto milliseconds = [](double seconds) { return seconds * 1e3; };
  report.add_row("cold", cold, milliseconds);
  report.add_row("warm", warm, milliseconds);
}

}  // namespace gantry::bench
