// A target; see gantry/c/target.h.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gantry/c/target.h"
#include "gantry/c_strings.hpp"
#include "gantry/runtime.hpp"

namespace gantry {

class Target {
 public:
  Target(const Runtime& runtime, const std::string& text)
      : target_(detail::result_of<gantry_target*>(gantry_runtime_parse_target, runtime.handle(),
                                                  text.c_str()),
                gantry_target_destroy) {}
  static Target host(const Runtime& runtime) { return {runtime, "host"}; }

  std::string to_string() const { return info().text; }
  std::string architecture() const { return info().architecture; }
  unsigned bits() const { return info().bits; }
  std::string os() const { return info().os; }
  std::string processor() const { return info().processor; }
  std::vector<std::string> features() const { return detail::read_names(info().features); }
  std::vector<std::string> backends() const { return detail::read_names(info().backends); }
  bool has_feature(const std::string& feature) const {
    return gantry_target_has_feature(target_.get(), feature.c_str());
  }

  bool operator==(const Target& other) const { return to_string() == other.to_string(); }

 private:
  const gantry_target_info& info() const { return *gantry_target_get_info(target_.get()); }

  std::shared_ptr<gantry_target> target_;
};

}  // namespace gantry
