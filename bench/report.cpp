#include "report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <nlohmann/json.hpp>

namespace gantry::bench {
namespace {

constexpr int kNameWidth = 30;

void print_cell(const std::string& text, const std::string& column) {
  fmt::print(" {:>{}}", text, std::max<std::size_t>(10, column.size() + 1));
}

}  // namespace

void Report::add_device(const RunnerInfo& info) {
  fmt::print("{}: {}; compute units: {}\n", info.label, info.device, info.compute_units);
  devices_.push_back(info);
}

void Report::begin_table(const std::string& id, const std::string& title,
                         const std::vector<std::string>& columns) {
  tables_.push_back({id, title, columns});
  fmt::print("\n{}\n{:{}}", title, "", kNameWidth);
  for (const std::string& column : columns) print_cell(column, column);
  fmt::print("\n");
}

void Report::add_row(const std::string& name, const std::vector<double>& figures) {
  Table& table = tables_.back();
  table.rows.push_back({name, figures});
  fmt::print("{:{}}", name, kNameWidth);
  for (std::size_t i = 0; i < figures.size(); ++i) {
    print_cell(std::isnan(figures[i]) ? "-" : fmt::format("{:.2f}", figures[i]), table.columns[i]);
  }
  fmt::print("\n");
  std::fflush(stdout);
}

void Report::note_failures(const std::string& row, const Measurements& measurements) {
  for (std::size_t i = 0; i < measurements.size(); ++i) {
    if (measurements[i].failure.empty()) continue;
    fail(fmt::format("{} failed on {}: {}", row, tables_.back().columns[i],
                     measurements[i].failure));
  }
}

void Report::add_row(const std::string& name, const Measurements& measurements,
                     const std::function<double(double)>& figure) {
  note_failures(name, measurements);
  std::vector<double> figures;
  for (const Measurement& measurement : measurements)
    figures.push_back(figure(measurement.seconds));
  add_row(name, figures);
}

void Report::fail(const std::string& message) {
  fmt::print(stderr, "{}\n", message);
  failures_.push_back(message);
}

std::string Report::json() const {
  using Json = nlohmann::ordered_json;
  Json root;
  for (const auto& [label, device, compute_units] : devices_) {
    root["devices"][label] = {{"name", device}, {"compute_units", compute_units}};
  }
  for (const auto& [id, title, columns, rows] : tables_) {
    Json& table =
        root["tables"][id] = {{"title", title}, {"columns", columns}, {"rows", Json::object()}};
    for (const auto& [name, figures] : rows) table["rows"][name] = figures;
  }
  root["failures"] = failures_;
  return root.dump(1, ' ', false, Json::error_handler_t::replace);
}

std::vector<std::string> labels_of(const Runners& runners) {
  std::vector<std::string> labels;
  for (const auto& runner : runners) labels.push_back(runner->info().label);
  return labels;
}

}  // namespace gantry::bench
