// How one version of a named operation runs on operands of given shapes.
#pragma once

#include <atomic>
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

class Scratch;
class SettledPlan;

// Throws if the launch is malformed.
gantry_program_source source_of(const gantry_plan_launch& step);

class Plan {
 public:
  using Build = std::function<std::shared_ptr<Module>(const gantry_program_source&)>;

  struct Argument {
    std::int32_t buffer;  // An operand or a temporary, if it is 0 or more.
    std::uint64_t size;
    std::string value;  // Empty for a buffer or local memory.
  };
  struct Launch {
    std::span<const gantry_argument> arguments_for(std::span<Buffer* const> buffers,
                                                   Scratch& scratch) const;

    std::shared_ptr<Module> module;
    KernelCode* kernel;
    gantry_range range;
    std::vector<Argument> arguments;
  };
  struct Call;
  using Step = std::variant<Launch, std::shared_ptr<Call>>;

  // Asks the version, and throws if it declines.
  Plan(Device& device, const Operation& version, const gantry_operation_request& request,
       const Build& build);
  ~Plan();
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  // The operands have the request's types and shapes.
  void run(Stream& stream, std::span<const gantry_array> operands) const;
  // `buffers` holds the operands, then the temporaries.
  static void run(Stream& stream, Call& call, std::span<Buffer* const> buffers);

  // Whether that operand is an input which the steps must get a copy of, because an output overlaps
  // it. Throws if it is an output that overlaps another.
  bool needs_copy(std::span<Buffer* const> operands, std::size_t index) const;

  const Operation& version() const { return version_; }
  bool is_preferred_if_fused() const { return is_preferred_if_fused_; }
  std::span<const std::uint64_t> temporaries() const { return temporaries_; }
  std::span<const Step> steps() const { return steps_; }

 private:
  struct Collector;

  void add_launch(const gantry_plan_launch& step, const Build& build);
  // `buffers` has the operands, and room for the temporaries.
  void run_with_added_buffers(Stream& stream, std::span<Buffer*> buffers, bool is_usual) const;
  void run_steps(Stream& stream, std::span<Buffer* const> buffers, bool is_usual) const;
  const SettledPlan& settled(std::span<Buffer* const> buffers) const;

  const Operation& version_;
  std::size_t operand_count_;
  bool is_preferred_if_fused_ = false;
  std::vector<std::uint64_t> temporaries_;
  std::vector<Step> steps_;
  // Owned. It is made by the first run whose buffers lie as usual.
  mutable std::atomic<const SettledPlan*> settled_ = nullptr;
};

}  // namespace gantry::core
