// gantry-bench-operations: each operation against the best library there is. Prints Markdown.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <set>

#include "trial.hpp"

namespace gantry::bench::operations {
namespace {

Rows all_rows() {
  Rows rows;
  add_convert_rows(rows);
  add_convolve_rows(rows);
  add_matmul_rows(rows);
  add_primitive_rows(rows);
  add_transpose_rows(rows);
  add_fft_rows(rows);
  return rows;
}

// With no `backends`, every one that has a device.
std::vector<Contender> open_contenders(std::vector<std::string> backends) {
  const Runtime served;
  std::set<std::string> pins;
  for (const OperationReport& report : served.operations()) pins.insert(report.name + ": library");
  const Runtime portable(Config::from_yaml(fmt::format("ops: {{{}}}", fmt::join(pins, ", "))));
  if (backends.empty()) {
    for (const BackendReport& report : served.backends()) {
      if (served.is_usable(report.name)) backends.push_back(report.name);
    }
  }
  std::vector<Contender> contenders;
  for (const std::string& backend : backends) {
    contenders.push_back({backend, served.device(backend), portable.device(backend)});
    fmt::print("{}: {}\n", backend, contenders.back().served.name());
  }
  return contenders;
}

std::string figure(double value, int decimals) {
  return std::isnan(value) ? "-" : fmt::format("{:.{}f}", value, decimals);
}

// Returns whether all went well.
bool print_outcome(const Row& row, const std::string& backend, const Outcome& outcome) {
  const auto& [version, served, portable, peer_name, peer] = outcome;
  fmt::print(
      "| {:<10} | {:<34} | {:<7} | {:<8} | {:>9} | {:>9} | {:<10} | {:>9} | {:>5} | {:>5} |\n",
      row.operation, row.size, backend, version, figure(served.seconds * 1e6, 1),
      figure(portable.seconds * 1e6, 1), peer_name, figure(peer.seconds * 1e6, 1),
      figure(peer.seconds / served.seconds, 2), figure(peer.seconds / portable.seconds, 2));
  std::fflush(stdout);
  for (const auto& [who, result] :
       {std::pair{"served", served}, {"portable", portable}, {"peer", peer}}) {
    if (!result.failure.empty()) fmt::print(stderr, "FAILED {}: {}\n", who, result.failure);
  }
  return served.failure.empty() && portable.failure.empty() && peer.failure.empty();
}

int run(int argc, char** argv) {
  std::vector<std::string> filters;
  std::vector<std::string> backends;
  double seconds = 0.06;
  CLI::App app("Times each operation against the best library there is, and checks its results.");
  app.add_option("filters", filters, "Run only rows whose operation and size hold one of these");
  app.add_option("-b,--backend", backends, "A backend string; peers need cpu or cuda among them")
      ->allow_extra_args(false);
  app.add_option("--seconds", seconds, "How long to repeat for each figure");
  CLI11_PARSE(app, argc, argv);

  const std::vector<Contender> contenders = open_contenders(backends);
  fmt::print(
      "\n| Operation | Size | Backend | Version | Served, µs | Portable, µs | Peer | Peer, µs "
      "| Served, x peer | Portable, x peer |\n|---|---|---|---|--:|--:|---|--:|--:|--:|\n");
  bool went_well = true;
  for (const Row& row : all_rows()) {
    const std::string title = row.operation + " " + row.size;
    const auto matches = [&](const std::string& part) {
      return title.find(part) != std::string::npos;
    };
    if (!filters.empty() && std::ranges::none_of(filters, matches)) continue;
    const std::vector<Outcome> outcomes = run_row(row, contenders, seconds);
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
      went_well &= print_outcome(row, contenders[i].backend, outcomes[i]);
    }
  }
  return went_well ? 0 : 1;
}

}  // namespace
}  // namespace gantry::bench::operations

int main(int argc, char** argv) try {
  return gantry::bench::operations::run(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
