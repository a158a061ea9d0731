// gantry compile: writes a program's IR, generated source, machine code or bundle.
#include "gantry/compile.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <filesystem>

#include "commands.hpp"
#include "gantry/c/bundle.h"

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

}  // namespace

int compile_program(const Runtime& runtime, const CompileRequest& request) {
  const std::string path = output_path(request);
  if (std::error_code absent; std::filesystem::equivalent(path, request.file, absent)) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                fmt::format("the output would replace {}; name another with -o", request.file));
  }
  const auto [bytes, warnings] = compile_file(runtime, request.file, request.options);
  fmt::print(stderr, "{}", warnings);
  if (path == kStandardOutput) {
    fmt::print("{}", bytes);
  } else {
    save_bytes(path, std::as_bytes(std::span(bytes)));
    if (request.output.empty()) fmt::print(stderr, "Wrote {}\n", path);
  }
  return kExitDone;
}

}  // namespace gantry::cli
