// Prints tables of figures as they come, and keeps them for a JSON file.
#pragma once

#include <string>
#include <vector>

#include "measure.hpp"

namespace gantry::bench {

class Report {
 public:
  void add_device(const RunnerInfo& info);

  // `id` names the table in JSON.
  void begin_table(const std::string& id, const std::string& title,
                   const std::vector<std::string>& columns);
  void add_row(const std::string& name, const std::vector<double>& figures);
  // Notes the failures of a row whose measurements match the table's first columns.
  void note_failures(const std::string& row, const Measurements& measurements);
  // Adds a row of `figure(seconds)` for each measurement, and notes the failures.
  void add_row(const std::string& name, const Measurements& measurements,
               const std::function<double(double)>& figure);
  void fail(const std::string& message);

  bool has_failures() const { return !failures_.empty(); }
  std::string json() const;

 private:
  struct Row {
    std::string name;
    std::vector<double> figures;
  };
  struct Table {
    std::string id;
    std::string title;
    std::vector<std::string> columns;
    std::vector<Row> rows;
  };

  std::vector<RunnerInfo> devices_;
  std::vector<Table> tables_;
  std::vector<std::string> failures_;
};

std::vector<std::string> labels_of(const Runners& runners);

}  // namespace gantry::bench
