// Prints measurements as they come: a column of times for each runner, then each runner's time
// as a multiple of the first one's.
#pragma once

#include <string>
#include <vector>

#include "measure.hpp"

namespace gantry::bench {

class Table {
 public:
  // Prints the runners and the heading.
  explicit Table(const Runners& runners);

  void add_kernel(const std::string& name, const std::vector<Measurement>& row);
  // Geometric means, over the kernels that every runner got right.
  void print_means() const;
  void add_latency(const std::vector<Measurement>& row);

  bool has_failures() const { return has_failures_; }

 private:
  void print_row(const std::string& name, const std::vector<double>& times) const;
  bool print_measurements(const std::string& name, const std::vector<Measurement>& row,
                          double scale);

  std::vector<std::string> labels_;
  std::size_t width_ = 10;
  std::vector<std::vector<Measurement>> complete_rows_;
  bool has_failures_ = false;
};

}  // namespace gantry::bench
