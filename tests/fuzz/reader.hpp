// What the fuzzer knows of each reader.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "site.hpp"

namespace gantry::fuzz {

struct Reader {
  std::vector<std::string> seeds;
  // It may refuse its input with an Error, unless that is GANTRY_ERROR_INTERNAL.
  std::function<void(const std::string& input)> read;
};

Reader config_reader(const Site& site);
Reader backend_reader(const Site& site);
Reader target_reader(const Site& site);
Reader job_reader(const Site& site);
Reader npy_reader(const Site& site);
Reader ir_reader(const Site& site);
Reader gpu_code_reader(const Site& site);
Reader bundle_reader(const Site& site);
Reader job_bundle_reader(const Site& site);
Reader cache_reader(const Site& site);

[[noreturn]] void report_fault(std::string_view fault);

// For what has no excuse to fail, such as reading back what Gantry has just written.
void require(std::string_view claim, const std::function<bool()>& holds);

}  // namespace gantry::fuzz
