// gantry run: runs a job, times it and writes its outputs.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <sstream>

#include "commands.hpp"
#include "gantry/support/text.hpp"
#include "interruption.hpp"
#include "progress_bar.hpp"
#include "report.hpp"

namespace gantry::cli {
namespace {

struct Outcome {
  std::vector<double> seconds;  // Of the first run, and then of each repeat.
  std::vector<SavedArray> saved;
  JobSummary summary;
  std::optional<std::uint64_t> batches;
  double streaming_seconds = 0;
};

template <typename Action>
double seconds_of(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The median of the repeats, if there are any.
double run_seconds(const Outcome& outcome) {
  std::vector<double> values = outcome.seconds;
  if (values.size() > 1) values.erase(values.begin());
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

// In both, saving comes after all else that can fail, since a failed job must change no file.
Outcome run_whole(const Runtime& runtime, Job& job, const RunRequest& request) {
  const Stream stream = runtime.device().stream();
  job.prepare(stream);
  job.check_outputs(request.out_dir);
  Outcome outcome{.summary = job.summary()};
  stream.wait();
  const auto run = [&] {
    outcome.seconds.push_back(seconds_of([&] {
      job.run(stream);
      stream.wait();
    }));
  };
  run();
  const std::vector<ArrayFile> outputs = job.read_outputs(request.out_dir);
  for (int i = 0; i < request.repeat; ++i) run();

  for (const auto& [path, array] : outputs) outcome.saved.push_back({path, array.layout()});
  runtime.write_trace();
  const DeferredInterruption interruption;
  save_arrays(outputs);
  return outcome;
}

// The repeats come first, and the job is then reset.
Outcome run_streamed(const Runtime& runtime, Job& job, const RunRequest& request) {
  const Stream stream = runtime.device().stream();
  const DeferredInterruption interruption;
  const auto run = [&](const std::optional<std::string>& out_dir) {
    ProgressBar bar;
    const auto progress = [&](std::uint64_t rows_done, std::uint64_t rows) {
      bar.show(rows_done, rows);
      if (out_dir && rows_done == rows) runtime.write_trace();
      return !DeferredInterruption::is_pending();
    };
    return job.run_batches(stream, {.out_dir = out_dir, .progress = progress});
  };
  Outcome outcome;
  if (request.repeat > 0) {
    for (int i = 0; i <= request.repeat && !DeferredInterruption::is_pending(); ++i) {
      outcome.seconds.push_back(run(std::nullopt).compute_seconds);
    }
    job.reset();
  }
  BatchReport report;
  outcome.streaming_seconds = seconds_of([&] { report = run(request.out_dir); });
  if (request.repeat == 0) outcome.seconds.push_back(report.compute_seconds);
  outcome.saved = std::move(report.saved);
  outcome.batches = report.batches;
  outcome.summary = job.summary();
  return outcome;
}

Json run_json(const Device& device, const RunRequest& request, const Outcome& outcome) {
  Json files = Json::array();
  for (const auto& [path, layout] : outcome.saved) {
    files.push_back({{"path", path}, {"dtype", name_of(layout.dtype)}, {"shape", layout.shape}});
  }
  Json lines = Json::array();
  std::istringstream explanation(outcome.summary.explanation);
  for (std::string line; std::getline(explanation, line);) lines.push_back(line);
  return {{"backend", device.backend()},
          {"device", device.name()},
          {"device_id", device.info().id},
          {"run_seconds", run_seconds(outcome)},
          {"repeat", request.repeat},
          {"outputs", files},
          {"commands", outcome.summary.command_count},
          {"temporary_bytes", outcome.summary.temporary_bytes},
          {"explanation", lines},
          {"batches", outcome.batches ? Json(*outcome.batches) : Json()},
          {"streaming_seconds", outcome.batches ? Json(outcome.streaming_seconds) : Json()}};
}

void print_explanation(const Outcome& outcome) {
  const JobSummary& summary = outcome.summary;
  fmt::print("{}A {} takes {} command{}, and {} for temporaries\n", summary.explanation,
             outcome.batches ? "batch" : "run", summary.command_count,
             summary.command_count == 1 ? "" : "s",
             support::readable_byte_size(summary.temporary_bytes));
}

void print_outcome(const Device& device, const RunRequest& request, const Outcome& outcome) {
  fmt::print(
      stderr, "Ran on {} ({}) in {:.3f} ms{}\n", device.backend(), device.name(),
      run_seconds(outcome) * 1e3,
      request.repeat > 0
          ? fmt::format(", the median of {} repeats", request.repeat)
          : ", with any set-up that the driver does at first use (--repeat N leaves that out)");
  if (outcome.batches) {
    fmt::print(stderr, "Streamed {} batch{} in {:.3f} s, with files and transfers\n",
               *outcome.batches, *outcome.batches == 1 ? "" : "es", outcome.streaming_seconds);
  }
  for (const auto& [path, layout] : outcome.saved) {
    fmt::print(stderr, "Wrote {}: {}\n", path, layout.to_string());
  }
  if (outcome.saved.empty()) fmt::print(stderr, "Wrote nothing: the job has no outputs\n");
}

}  // namespace

int run_job(const Runtime& runtime, const RunRequest& request) {
  for (const std::string& note : runtime.notes()) fmt::print(stderr, "gantry: note: {}\n", note);
  const Device device = runtime.device();
  const Json passed_over = request.as_json ? passed_over_json(runtime.choose()) : Json();
  if (request.as_json) print_to_standard_error(device);
  Job job(device, request.job, request.options);
  for (const std::string& warning : job.warnings()) fmt::print(stderr, "{}\n", warning);

  const Outcome outcome = (job.has_batch() ? run_streamed : run_whole)(runtime, job, request);
  if (request.as_json) {
    Json report = run_json(device, request, outcome);
    report["passed_over"] = passed_over;
    print_json(report);
    return kExitDone;
  }
  if (request.explains) print_explanation(outcome);
  print_outcome(device, request, outcome);
  return kExitDone;
}

}  // namespace gantry::cli
