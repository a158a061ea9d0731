// How one version of a named operation runs on operands of given shapes.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "gantry/c/program.h"
#include "kernel/module.hpp"
#include "memory/buffer.hpp"

namespace gantry::core {

class Plan {
 public:
  using Build = std::function<std::shared_ptr<Module>(const gantry_program_source&)>;

  // Asks the version, and throws if it declines.
  Plan(Device& device, const Operation& version, const gantry_operation_request& request,
       const Build& build);

  // The operands have the request's types and shapes.
  void run(Stream& stream, std::span<const gantry_array> operands) const;

  bool is_preferred_if_fused() const { return is_preferred_if_fused_; }

 private:
  struct Argument {
    std::int32_t buffer;
    std::uint64_t size;
    std::string value;  // Empty for a buffer or local memory.
  };
  struct Launch {
    std::shared_ptr<Module> module;
    KernelCode* kernel;
    gantry_range range;
    std::vector<Argument> arguments;
  };
  struct Call;
  struct Collector;

  void add_launch(const gantry_plan_launch& step, const Build& build);
  static void run(Stream& stream, const Launch& step, std::span<const Ref<Buffer>> buffers);
  static void run(Stream& stream, const std::shared_ptr<Call>& step,
                  std::span<const Ref<Buffer>> buffers);

  std::size_t operand_count_;
  bool is_preferred_if_fused_ = false;
  std::vector<std::uint64_t> temporaries_;
  std::vector<std::variant<Launch, std::shared_ptr<Call>>> steps_;
};

}  // namespace gantry::core
