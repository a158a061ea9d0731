// gantry compile: writes a program's IR, generated source, machine code or bundle, or a job's
// bundle.
#include "gantry/compile.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <filesystem>

#include "commands.hpp"
#include "gantry/c/bundle.h"
#include "gantry/support/byte_stream.hpp"
#include "gantry/support/context.hpp"
#include "gantry/support/text.hpp"

namespace gantry::cli {
namespace {

constexpr std::string_view kStandardOutput = "-";

std::string output_path(const CompileRequest& request) {
  const std::string& kind = request.options.emit;
  if (!request.output.empty()) return request.output;
  if (kind != "bundle" && kind != "object") return std::string(kStandardOutput);
  return std::filesystem::path(request.file)
      .filename()
      .replace_extension(kind == "bundle" ? GANTRY_BUNDLE_EXTENSION : ".o");
}

std::string make_word(const std::string& path) {
  std::string word;
  for (const char c : std::filesystem::absolute(path).string()) {
    if (c == ' ' || c == '#') word += '\\';
    if (c == '$') word += '$';
    word += c;
  }
  return word;
}

// A device or a pipe cannot be replaced, so it is written to.
void write_output(const std::string& path, std::string_view bytes) {
  if (std::error_code absent; !std::filesystem::is_other(path, absent)) {
    return save_bytes(path, std::as_bytes(std::span(bytes)));
  }
  support::writing(path, [&] {
    const support::FileHandle file(std::fopen(path.c_str(), "wbe"));
    if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
        std::fflush(file.get()) != 0) {
      support::fail_with_errno();
    }
  });
}

void save_depfile(const CompileRequest& request, const std::string& output,
                  const std::vector<std::string>& included_files) {
  std::string rule = make_word(output) + ": " + make_word(request.file);
  for (const std::string& path : included_files) rule += " \\\n  " + make_word(path);
  rule += '\n';
  write_output(request.depfile, rule);
}

}  // namespace

bool is_job_file(const std::string& path) {
  const std::string name = support::to_lower(path);
  return name.ends_with(".yaml") || name.ends_with(".yml") || name.ends_with(".json");
}

int compile_program(const Runtime& runtime, const CompileRequest& request) {
  const std::string path = output_path(request);
  for (const auto& [written, flag] : {std::pair{path, "-o"}, {request.depfile, "--depfile"}}) {
    if (std::error_code absent; !std::filesystem::equivalent(written, request.file, absent))
      continue;
    throw Error(
        GANTRY_ERROR_INVALID_ARGUMENT,
        fmt::format("the output would replace {}; name another with {}", request.file, flag));
  }
  const auto [bytes, warnings, included_files] =
      is_job_file(request.file)
          ? compile_job(runtime, request.file, request.options.targets, request.job)
          : compile_file(runtime, request.file, request.options);
  fmt::print(stderr, "{}", warnings);
  if (!request.depfile.empty()) save_depfile(request, path, included_files);
  if (path == kStandardOutput) {
    fmt::print("{}", bytes);
  } else {
    write_output(path, bytes);
    if (request.output.empty()) fmt::print(stderr, "Wrote {}\n", path);
  }
  return kExitDone;
}

}  // namespace gantry::cli
