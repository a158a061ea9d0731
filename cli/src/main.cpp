// Turns the command line into a request, and a failure into a message and an exit status.
#include <CLI/CLI.hpp>
#include <cmath>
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
  std::optional<std::string> trace;
  int verbosity = 0;
};

void print_message(gantry_log_level level, std::string_view message) {
  const std::string line =
      "gantry: " + std::string(name_of(level)) + ": " + std::string(message) + "\n";
  std::fputs(line.c_str(), stderr);
}

Config make_config(const RuntimeRequest& request) {
  Config config = request.config ? Config::from_file(*request.config) : Config();
  if (request.trace) config.set_trace(*request.trace);
  if (request.verbosity > 0) {
    config.set_log(request.verbosity > 1 ? GANTRY_LOG_DEBUG : GANTRY_LOG_INFO, print_message);
  }
  config.set_backend(request.backend);
  return config;
}

Runtime make_runtime(const RuntimeRequest& request) { return Runtime(make_config(request)); }

void add_runtime_options(CLI::App& command, RuntimeRequest& request) {
  command.add_option("--config", request.config, "The config file; by default, $GANTRY_CONFIG")
      ->type_name("FILE");
  command
      .add_option("--backend", request.backend, "A backend and its options, such as cpu:threads=2")
      ->type_name("STRING");
  command.add_flag_function(
      "-v,--verbose",
      [&request](std::int64_t count) { request.verbosity += static_cast<int>(count); },
      "Show the runtime's log; twice, all of it");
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

void add_job_options(CLI::App& command, JobOptions& options) {
  add_assignments(command, "--input", options.inputs, "Read a job's buffer from another file")
      ->type_name("NAME=FILE");
  add_assignments(command, "--set", options.params, "Change a job's param")
      ->type_name("NAME=VALUE");
}

CLI::App* add_info(CLI::App& app, InfoRequest& request) {
  CLI::App* info =
      app.add_subcommand("info", "Show plugins and devices, and which device would be chosen");
  info->add_flag("--ops", request.lists_operations, "List the operations too");
  info->add_flag("--json", request.as_json, "Print one JSON object");
  return info;
}

CLI::App* add_check(CLI::App& app, CheckRequest& request) {
  CLI::App* check = app.add_subcommand(
      "check", "Run a job with bounds checks, then compare its outputs on every backend");
  check->add_option("JOB", request.job, "The job file, or its bundle")
      ->required()
      ->type_name("FILE");
  add_job_options(*check, request.options);
  check
      ->add_option("--tolerance", request.tolerance,
                   "The largest difference allowed; by default, floats' rounding errors")
      ->check(CLI::Range(0.0, HUGE_VAL).description(""))
      ->type_name("NUMBER");
  check->add_flag("--json", request.as_json, "Print one JSON object");
  return check;
}

CLI::App* add_run(CLI::App& app, RunRequest& request) {
  CLI::App* run = app.add_subcommand("run", "Run a job");
  run->add_option("JOB", request.job, "The job file, or its bundle")->required()->type_name("FILE");
  run->add_option("--out-dir", request.out_dir,
                  "Where outputs go; by default, the working directory")
      ->type_name("DIR");
  add_job_options(*run, request.options);
  run->add_option("--repeat", request.repeat,
                  "Run all steps N more times, and report the median time")
      ->check(CLI::Range(0, kMaxRepeat).description(""))
      ->type_name("N");
  run->add_flag("--explain", request.explains, "Say what was fused, and why not otherwise");
  run->add_flag_callback(
      "--no-fusion", [&] { request.options.fuse = false; },
      "Run each step by itself, for comparison");
  run->add_flag("--json", request.as_json, "Print one JSON object with the device and the time");
  return run;
}

void add_program(CLI::App& command, std::string& file, BuildOptions& build) {
  const auto add_list = [&](const char* flag, std::vector<std::string>& values, const char* type,
                            const char* help) {
    command.add_option(flag, values, help)->allow_extra_args(false)->type_name(type);
  };
  command.add_option("FILE", file, "A program's source, or a bundle")->required()->type_name("");
  add_list("-D", build.defines, "NAME[=VALUE]", "Define a macro");
  add_list("-I", build.include_dirs, "DIR", "Look for included files in a folder");
  add_list("--option", build.flags, "FLAG", "A build option, as in --option=-cl-fast-relaxed-math");
}

// Some options of `compile` are for programs alone, and some for jobs.
void check_compile_options(const CLI::App& command, const CompileRequest& request) {
  const auto refuse = [&](std::initializer_list<const char*> flags, const char* reason) {
    for (const char* flag : flags) {
      if (command.count(flag) != 0) throw CLI::ValidationError(flag, reason);
    }
  };
  if (!is_job_file(request.file))
    return refuse({"--set", "--input", "--keep"}, "it is for a job, in a .yaml file");
  refuse({"-D", "-I", "--option"}, "a job gives that under 'programs'");
  refuse({"--kernel", "--ir-only"}, "it is for a program, not a job");
  if (request.options.emit != "bundle") refuse({"--emit"}, "a job can only become a bundle");
}

CLI::App* add_compile(CLI::App& app, CompileRequest& request) {
  CLI::App* compile =
      app.add_subcommand("compile", "Compile ahead of time, for a device that need not be present");
  CompileOptions& options = request.options;
  add_program(*compile, request.file, options.build);
  compile
      ->add_option("--target", options.targets,
                   "Such as host (the default), arm-64-linux or host-cuda-cuda_capability_90; a "
                   "bundle takes several")
      ->allow_extra_args(false)
      ->delimiter(',')
      ->type_name("TARGET");
  compile->add_option("--emit", options.emit, "What to write; by default, a bundle")
      ->check(CLI::IsMember({"ir", "source", "llvm", "asm", "object", "header", "bundle"}))
      ->type_name("KIND");
  compile->add_option("--kernel", options.kernel, "Emit only this kernel")->type_name("NAME");
  compile->add_flag("--ir-only", options.is_ir_only, "Leave the binaries out of a bundle");
  compile
      ->add_option(
          "-o,--output", request.output,
          "By default, standard output (-) for text, and otherwise FILE's name with .o or .gbundle")
      ->type_name("FILE");
  compile
      ->add_option("--depfile", request.depfile,
                   "Write a rule for Make or Ninja with the files that were read")
      ->type_name("FILE");
  compile->get_option("FILE")->description("A program's source or bundle, or a job file");
  add_job_options(*compile, request.job);
  compile->add_option("--keep", request.job.keep, "Plan for the host to bind a job's temporary")
      ->allow_extra_args(false)
      ->type_name("NAME");
  compile->callback([compile, &request] { check_compile_options(*compile, request); });
  return compile;
}

CLI::App* add_inspect(CLI::App& app, InspectRequest& request) {
  CLI::App* inspect =
      app.add_subcommand("inspect", "Show a program's kernels, and what a bundle was built for");
  add_program(*inspect, request.file, request.build);
  inspect->add_flag("--json", request.as_json, "Print one JSON object");
  inspect->callback([&request] {
    if (!is_job_file(request.file)) return;
    throw CLI::ValidationError("FILE", "it is a job; inspect one of its programs, or its bundle");
  });
  return inspect;
}

int dispatch(int argc, char** argv) {
  RuntimeRequest runtime;
  InfoRequest info;
  RunRequest run;
  CheckRequest check;
  CompileRequest compile;
  InspectRequest inspect;
  CLI::App app("Runs OpenCL C kernels on whatever device is present.", "gantry");
  app.set_version_flag("--version", "gantry " GANTRY_VERSION);
  app.require_subcommand(0, 1);
  CLI::App* const info_command = add_info(app, info);
  CLI::App* const run_command = add_run(app, run);
  CLI::App* const check_command = add_check(app, check);
  CLI::App* const compile_command = add_compile(app, compile);
  CLI::App* const inspect_command = add_inspect(app, inspect);
  for (CLI::App* command :
       {&app, info_command, run_command, check_command, compile_command, inspect_command})
    add_runtime_options(*command, runtime);
  run_command->add_option("--trace", runtime.trace, "Write a trace that Perfetto opens")
      ->type_name("FILE");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kExitDone : kExitUsage;
  }
  if (info_command->parsed()) return show_info(make_runtime(runtime), info);
  if (run_command->parsed()) return run_job(make_runtime(runtime), run);
  if (check_command->parsed()) return check_job(make_config(runtime), check);
  if (compile_command->parsed()) return compile_program(make_runtime(runtime), compile);
  if (inspect_command->parsed()) return inspect_program(make_runtime(runtime), inspect);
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
