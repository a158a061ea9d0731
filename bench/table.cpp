#include "table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace gantry::bench {
namespace {

constexpr int kNameWidth = 22;

}  // namespace

Table::Table(const Runners& runners) {
  for (const auto& runner : runners) {
    const auto [label, device, compute_units] = runner->info();
    fmt::print("{}: {}; compute units: {}\n", label, device, compute_units);
    labels_.push_back(label);
    width_ = std::max(width_, label.size() + 3);
  }
  fmt::print("\nMilliseconds, then as multiples of the first column.\n{:{}}", "", kNameWidth);
  for (const std::string& label : labels_) fmt::print("{:>{}}", label, width_);
  for (std::size_t i = 1; i < labels_.size(); ++i) fmt::print("{:>{}}", labels_[i], width_);
  fmt::print("\n");
}

void Table::add_kernel(const std::string& name, const std::vector<Measurement>& row) {
  if (print_measurements(name, row, 1e3)) complete_rows_.push_back(row);
}

void Table::print_means() const {
  if (complete_rows_.empty()) return;
  const auto means = [&](double Measurement::* seconds) {
    std::vector<double> result(labels_.size(), 1e3);
    for (const auto& row : complete_rows_) {
      for (std::size_t i = 0; i < row.size(); ++i) {
        result[i] *= std::pow(row[i].*seconds, 1.0 / complete_rows_.size());
      }
    }
    return result;
  };
  print_row(fmt::format("geometric mean of {}", complete_rows_.size()),
            means(&Measurement::run_seconds));
  fmt::print("\n");
  print_row("build, geometric mean", means(&Measurement::build_seconds));
}

void Table::add_latency(const std::vector<Measurement>& row) {
  print_measurements("launch and wait, us", row, 1e6);
}

void Table::print_row(const std::string& name, const std::vector<double>& times) const {
  fmt::print("{:{}}", name, kNameWidth);
  for (const double time : times) fmt::print("{:>{}.3f}", time, width_);
  for (std::size_t i = 1; i < times.size(); ++i)
    fmt::print("{:>{}.2f}x", times[i] / times[0], width_ - 1);
  fmt::print("\n");
  std::fflush(stdout);
}

// Returns whether every runner succeeded.
bool Table::print_measurements(const std::string& name, const std::vector<Measurement>& row,
                               double scale) {
  std::vector<double> times(row.size(), NAN);
  bool complete = true;
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (row[i].failure.empty()) {
      times[i] = row[i].run_seconds * scale;
    } else {
      fmt::print(stderr, "{} failed on {}: {}\n", name, labels_[i], row[i].failure);
      complete = false;
      has_failures_ = true;
    }
  }
  print_row(name, times);
  return complete;
}

}  // namespace gantry::bench
