// gantry-fuzz                                   lists the readers
// gantry-fuzz --reader=NAME [--seeds=FOLDER] ...  fuzzes one; the other arguments are libFuzzer's
#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <span>

#include "reader.hpp"

namespace gantry::fuzz {
namespace {

const std::map<std::string_view, Reader (*)(const Site&)> kReaders{
    {"backend", backend_reader}, {"bundle", bundle_reader},         {"cache", cache_reader},
    {"config", config_reader},   {"gpu-code", gpu_code_reader},     {"ir", ir_reader},
    {"job", job_reader},         {"job-bundle", job_bundle_reader}, {"npy", npy_reader},
    {"target", target_reader}};

// libFuzzer's entry points take no context.
const Reader* chosen_reader = nullptr;

std::optional<std::string_view> flag_value(std::span<char*> arguments, std::string_view flag) {
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(flag)) return argument.substr(flag.size());
  }
  return std::nullopt;
}

void write_seeds(const Reader& reader, const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  for (std::size_t i = 0; i < reader.seeds.size(); ++i) {
    std::ofstream(folder / fmt::format("seed-{}", i), std::ios::binary) << reader.seeds[i];
  }
}

void choose_reader(std::span<char*> arguments) {
  const auto name = flag_value(arguments, "--reader=");
  if (!name || !kReaders.contains(*name)) {
    if (name) fmt::print(stderr, "There is no reader '{}'. These are the readers:\n", *name);
    for (const auto& [known, make] : kReaders) fmt::print("{}\n", known);
    std::exit(name ? EXIT_FAILURE : EXIT_SUCCESS);
  }
  static const Site site;
  static const Reader reader = kReaders.at(*name)(site);
  if (const auto folder = flag_value(arguments, "--seeds=")) write_seeds(reader, *folder);
  chosen_reader = &reader;
}

}  // namespace

void report_fault(std::string_view fault) {
  fmt::print(stderr, "FAULT: {}\n", fault);
  std::abort();
}

void require(std::string_view claim, const std::function<bool()>& holds) {
  try {
    if (!holds()) report_fault(fmt::format("it is false that {}", claim));
  } catch (const Error& error) {
    report_fault(fmt::format("it is false that {}: {}", claim, error.what()));
  }
}

}  // namespace gantry::fuzz

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  gantry::fuzz::choose_reader(std::span(*arguments, *count));
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    gantry::fuzz::chosen_reader->read(std::string(data, data + size));
  } catch (const gantry::Error& error) {
    if (error.status() == GANTRY_ERROR_INTERNAL) gantry::fuzz::report_fault(error.what());
  }
  return 0;
}
