// gantry run: runs a job, times it and writes its outputs.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "commands.hpp"
#include "report.hpp"

namespace gantry::cli {
namespace {

double timed_run(Job& job, const Stream& stream) {
  const auto start = std::chrono::steady_clock::now();
  job.run(stream);
  stream.wait();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

Json run_json(const Runtime& runtime, double seconds, int repeat,
              const std::vector<ArrayFile>& outputs) {
  const Device device = runtime.device();
  Json files = Json::array();
  for (const auto& [path, array] : outputs) {
    files.push_back({{"path", path},
                     {"dtype", name_of(array.layout().dtype)},
                     {"shape", array.layout().shape}});
  }
  return {{"backend", device.backend()},
          {"device", device.name()},
          {"device_id", device.info().id},
          {"run_seconds", seconds},
          {"repeat", repeat},
          {"outputs", files},
          {"passed_over", passed_over_json(runtime.choose())}};
}

}  // namespace

int run_job(const Runtime& runtime, const RunRequest& request) {
  for (const std::string& note : runtime.notes()) fmt::print(stderr, "gantry: note: {}\n", note);
  const Device device = runtime.device();
  const Stream stream = device.stream();
  // Standard output then holds the one object alone. Queued work may outlast this function.
  static auto to_standard_error = [](std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stderr);
  };
  if (request.as_json) device.redirect_printf(&to_standard_error);
  Job job(device, request.job, request.options);
  for (const std::string& warning : job.warnings()) fmt::print(stderr, "{}\n", warning);
  job.prepare(stream);
  job.check_outputs(request.out_dir);
  stream.wait();

  std::vector<double> times{timed_run(job, stream)};
  const std::vector<ArrayFile> outputs = job.read_outputs(request.out_dir);
  if (request.repeat > 0) times.clear();
  for (int i = 0; i < request.repeat; ++i) times.push_back(timed_run(job, stream));
  const double seconds = median(times);

  // Saving comes after all else that can fail, since a failed job must change no file.
  const Json report =
      request.as_json ? run_json(runtime, seconds, request.repeat, outputs) : Json();
  runtime.write_trace();
  save_arrays(outputs);
  if (request.as_json) {
    print_json(report);
    return kExitDone;
  }
  fmt::print(
      stderr, "Ran on {} ({}) in {:.3f} ms{}\n", device.backend(), device.name(), seconds * 1e3,
      request.repeat > 0
          ? fmt::format(", the median of {} repeats", request.repeat)
          : ", with any set-up that the driver does at first use (--repeat N leaves that out)");
  for (const auto& [path, array] : outputs)
    fmt::print(stderr, "Wrote {}: {}\n", path, array.layout().to_string());
  if (outputs.empty()) fmt::print(stderr, "Wrote nothing: the job has no outputs\n");
  return kExitDone;
}

}  // namespace gantry::cli
