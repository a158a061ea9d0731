// gantry check: runs a job with bounds checks, then on every backend, and compares the outputs.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "commands.hpp"
#include "comparison.hpp"
#include "report.hpp"

namespace gantry::cli {
namespace {

using Outputs = std::vector<ArrayFile>;

enum class Result : std::uint8_t { Passed, Skipped, Failed };

struct Trial {
  std::string backend;
  std::string device;
  Result result = Result::Passed;
  std::string summary;
  std::vector<std::string> details;
};

// Nothing is written to disk. Warnings and printed text are shown once, by the checked run.
Outputs outputs_on(const Device& device, const CheckRequest& request, bool is_checked) {
  static auto ignore = [](std::string_view) {};
  is_checked ? print_to_standard_error(device) : device.redirect_printf(&ignore);
  const Stream stream = device.stream();
  Job job(device, request.job, request.options);
  if (is_checked) {
    for (const std::string& warning : job.warnings()) fmt::print(stderr, "{}\n", warning);
    if (job.has_batch()) job.run_batches(stream);
    job.reset();
  }
  job.run(stream);
  stream.wait();
  return job.read_outputs("");
}

Trial compare_with(const Outputs& expected, const Runtime& runtime, const std::string& backend,
                   const CheckRequest& request) {
  Trial trial{.backend = backend, .summary = "the same bits"};
  try {
    const Device device = runtime.device(backend);
    trial.device = device.name();
    const Outputs actual = outputs_on(device, request, /*is_checked=*/false);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const Comparison comparison = compare(actual[i].array, expected[i].array, request.tolerance);
      if (comparison.is_identical) continue;
      trial.details.push_back(fmt::format("{}: {}", expected[i].path, comparison.summary));
      for (const std::string& line : comparison.first_differences)
        trial.details.push_back("  " + line);
      if (!comparison.first_differences.empty()) trial.result = Result::Failed;
      trial.summary = trial.result == Result::Failed ? "differs" : "agrees";
    }
  } catch (const Error& error) {
    const bool cannot_run =
        error.status() == GANTRY_ERROR_UNAVAILABLE || error.status() == GANTRY_ERROR_UNSUPPORTED;
    trial.result = cannot_run ? Result::Skipped : Result::Failed;
    trial.summary = fmt::format("{}: {}", cannot_run ? "skipped" : "failed", error.what());
  }
  return trial;
}

void print_trial(const Trial& trial) {
  fmt::print("{}{}: {}\n", trial.backend, trial.device.empty() ? "" : " (" + trial.device + ")",
             trial.summary);
  for (const std::string& line : trial.details) fmt::print("  {}\n", line);
  std::fflush(stdout);
}

Json trial_json(const Trial& trial) {
  return {{"backend", trial.backend},
          {"device", text_or_null(trial.device)},
          {"result", std::array{"passed", "skipped", "failed"}.at(static_cast<int>(trial.result))},
          {"summary", trial.summary},
          {"details", trial.details}};
}

}  // namespace

int check_job(const Config& config, const CheckRequest& request) {
  Json report{{"checked", nullptr}, {"backends", Json::array()}};
  Outputs expected;
  {
    const Device device = Runtime(Config(config).set_yaml("checked: true")).device();
    expected = outputs_on(device, request, /*is_checked=*/true);
    const Trial checked{.backend = device.backend(),
                        .device = device.name(),
                        .summary = "every access is in bounds"};
    report["checked"] = trial_json(checked);
    if (!request.as_json) print_trial(checked);
  }
  if (expected.empty() && !request.as_json) fmt::print("The job has no outputs to compare.\n");

  const Runtime runtime(config);
  bool has_failed = false;
  for (const BackendReport& backend :
       expected.empty() ? std::vector<BackendReport>() : runtime.backends()) {
    const Trial trial = compare_with(expected, runtime, backend.name, request);
    has_failed = has_failed || trial.result == Result::Failed;
    report["backends"].push_back(trial_json(trial));
    if (!request.as_json) print_trial(trial);
  }
  if (request.as_json) print_json(report);
  return has_failed ? kExitFailed : kExitDone;
}

}  // namespace gantry::cli
