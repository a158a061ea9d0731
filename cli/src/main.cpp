// Turns the command line into a request, and a failure into a message and an exit status.
#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <optional>

#include "commands.hpp"
#include "gantry/config.hpp"

namespace gantry::cli {
namespace {

constexpr int kMaxRepeat = 10'000'000;

struct RuntimeRequest {
  std::optional<std::string> config;
  std::string backend;
};

Runtime make_runtime(const RuntimeRequest& request) {
  Config config = request.config ? Config::from_file(*request.config) : Config();
  return Runtime(config.set_backend(request.backend));
}

void add_runtime_options(CLI::App& command, RuntimeRequest& request) {
  command.add_option("--config", request.config, "The config file; by default, $GANTRY_CONFIG")
      ->type_name("FILE");
  command
      .add_option("--backend", request.backend, "A backend and its options, such as cpu:threads=2")
      ->type_name("STRING");
}

// An option that is given once for each NAME=VALUE. For one name, the last counts.
CLI::Option* add_assignments(CLI::App& command, const std::string& flag,
                             std::map<std::string, std::string>& values, const std::string& help) {
  const auto store = [flag, &values](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      const std::size_t equals = text.find('=');
      if (equals == 0 || equals == std::string::npos || equals + 1 == text.size()) {
        throw CLI::ValidationError(flag, "expected NAME=VALUE, found '" + text + "'");
      }
      values[text.substr(0, equals)] = text.substr(equals + 1);
    }
  };
  return command.add_option_function<std::vector<std::string>>(flag, store, help)
      ->allow_extra_args(false);
}

CLI::App* add_info(CLI::App& app, InfoRequest& request) {
  CLI::App* info =
      app.add_subcommand("info", "Show plugins and devices, and which device would be chosen");
  info->add_flag("--ops", request.lists_operations, "List the operations too");
  info->add_flag("--json", request.as_json, "Print one JSON object");
  return info;
}

CLI::App* add_run(CLI::App& app, RunRequest& request) {
  CLI::App* run = app.add_subcommand("run", "Run a job");
  run->add_option("JOB", request.job, "The job file")->required()->type_name("FILE");
  run->add_option("--out-dir", request.out_dir,
                  "Where outputs go; by default, the working directory")
      ->type_name("DIR");
  add_assignments(*run, "--input", request.options.inputs, "Read a buffer from another file")
      ->type_name("NAME=FILE");
  add_assignments(*run, "--set", request.options.params, "Change a param")->type_name("NAME=VALUE");
  run->add_option("--repeat", request.repeat,
                  "Run all steps N more times, and report the median time")
      ->check(CLI::Range(0, kMaxRepeat).description(""))
      ->type_name("N");
  run->add_flag("--json", request.as_json, "Print one JSON object with the device and the time");
  return run;
}

int dispatch(int argc, char** argv) {
  RuntimeRequest runtime;
  InfoRequest info;
  RunRequest run;
  CLI::App app("Runs OpenCL C kernels on whatever device is present.", "gantry");
  app.set_version_flag("--version", "gantry " GANTRY_VERSION);
  app.require_subcommand(0, 1);
  CLI::App* const info_command = add_info(app, info);
  CLI::App* const run_command = add_run(app, run);
  for (CLI::App* command : {&app, info_command, run_command})
    add_runtime_options(*command, runtime);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kExitDone : kExitUsage;
  }
  if (info_command->parsed()) return show_info(make_runtime(runtime), info);
  if (run_command->parsed()) return run_job(make_runtime(runtime), run);
  std::fputs(app.help().c_str(), stderr);
  return kExitUsage;
}

}  // namespace
}  // namespace gantry::cli

int main(int argc, char** argv) {
  // A write past the file size limit then fails like any other, and is cleaned up after.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const int status = gantry::cli::dispatch(argc, argv);
    if (std::fflush(stdout) != 0)
      throw gantry::Error(GANTRY_ERROR_IO, "cannot write to standard output");
    return status;
  } catch (...) {
    std::fprintf(stderr, "gantry: %s\n", gantry::current_failure().message);
    return gantry::cli::kExitFailed;
  }
}
