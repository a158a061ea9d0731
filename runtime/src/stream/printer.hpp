// Where the output of a device's kernels goes.
#pragma once

#include <mutex>
#include <optional>
#include <string_view>

#include "gantry/plugin/sink.h"

namespace gantry::core {

class Printer {
 public:
  // Null means standard output.
  void redirect(const gantry_sink* sink);
  void print(std::string_view text);

 private:
  std::mutex mutex_;
  std::optional<gantry_sink> sink_;
};

}  // namespace gantry::core
