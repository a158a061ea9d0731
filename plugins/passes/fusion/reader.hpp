// Makes steps of a request's.
#pragma once

#include <array>
#include <map>
#include <tuple>

#include "fusion/step.hpp"

namespace gantry::fusion {

// It reads each program, and prepares each kernel, once.
class StepReader {
 public:
  Step read(const gantry_graph_step& given, std::uint32_t index);

 private:
  struct Kernel {
    std::shared_ptr<const ir::Module> code;
    std::string obstacle;
  };

  const Kernel& kernel_of(const gantry_graph_step& given, gantry_range range);

  std::map<const void*, ir::Module> programs_;
  // By program, name and local size.
  std::map<std::tuple<const void*, std::string, std::array<std::uint32_t, 3>>, Kernel> kernels_;
};

}  // namespace gantry::fusion
