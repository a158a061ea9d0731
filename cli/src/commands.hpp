// The commands of `gantry`. Each returns its exit status, or throws.
#ifndef GANTRY_CLI_COMMANDS_HPP
#define GANTRY_CLI_COMMANDS_HPP

#include <string>

#include "gantry/compile.hpp"
#include "gantry/job.hpp"
#include "gantry/runtime.hpp"

namespace gantry::cli {

inline constexpr int kExitDone = 0;
inline constexpr int kExitFailed = 1;
inline constexpr int kExitUsage = 2;

struct InfoRequest {
  bool lists_operations = false;
  bool as_json = false;
};

struct RunRequest {
  std::string job;
  std::string out_dir;
  JobOptions options;
  int repeat = 0;
  bool explains = false;
  bool as_json = false;
};

struct CheckRequest {
  std::string job;
  JobOptions options;
  std::optional<double> tolerance;
  bool as_json = false;
};

struct CompileRequest {
  std::string file;
  std::string output;
  std::string depfile;
  CompileOptions options;
  JobOptions job;
};

struct InspectRequest {
  std::string file;
  BuildOptions build;
  bool as_json = false;
};

bool is_job_file(const std::string& path);  // By its extension.

int check_job(const Config& config, const CheckRequest& request);
int compile_program(const Runtime& runtime, const CompileRequest& request);
int inspect_program(const Runtime& runtime, const InspectRequest& request);
int show_info(const Runtime& runtime, const InfoRequest& request);
int run_job(const Runtime& runtime, const RunRequest& request);

}  // namespace gantry::cli

#endif  // GANTRY_CLI_COMMANDS_HPP
