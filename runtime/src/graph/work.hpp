// What a graph's steps come to: launches, copies, fills and library calls, before or after fusion.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "graph/step.hpp"

namespace gantry::core {

struct Work {
  enum class Kind { Launch, Copy, Fill, Call };

  struct Operand {
    Argument* argument;
    std::uint32_t access = 0;     // A set of gantry_access.
    bool is_overwritten = false;  // Through this operand; another may read the same bytes.
  };

  // Whether it prints or reports failures.
  bool reports() const;
  // Whether it is a command that needs no help from the stream. While a trace is written none
  // is, so that each is timed.
  bool is_plain(const Device& device) const;
  LaunchArguments launch_arguments() const;
  // Throws what queueing it would, and generates its code.
  void check() const;
  // Queues it as if there were no graph.
  void queue_on(Stream& stream) const;

  Kind kind;
  std::uint32_t step = 0;  // The recorded step that it comes from; the last of them if it is fused.
  std::uint32_t part = 0;  // Its place in that step's plan.
  std::vector<Operand> operands{};
  KernelCode* kernel = nullptr;
  gantry_range range{};
  bool round_up = false;
  Plan::Call* call = nullptr;
};

// The work of some steps, and the arguments that their operations' plans add.
class Expansion {
 public:
  // `plan` serves the step if it is an operation.
  void add(Device& device, std::uint32_t number, Step& step, const Plan* plan);
  // False if the argument is an operand that now overlaps the others so that it takes other work.
  bool still_suits(const Argument& changed) const;

  std::vector<Work> work;

 private:
  struct ExpandedOperation {
    const Step* step;
    const Plan* plan;
    std::vector<bool> is_copied;
  };

  Argument* add_argument(std::uint32_t number, Value value);
  std::vector<Argument*> add_buffers(Device& device, std::uint32_t number, Step& step,
                                     const Plan& plan);
  void add_launch(Work launch, std::span<Argument* const> arguments);
  void add_plan(Device& device, std::uint32_t number, Step& step, const Plan& plan);

  std::deque<Argument> added_;
  std::map<std::uint32_t, ExpandedOperation> operations_;  // By step.
};

struct StepError : Error {
  StepError(std::size_t number, const Error& error)
      : Error(error.status(), "step " + std::to_string(number) + " of the graph: " + error.what()),
        step(number),
        cause(error) {}

  std::size_t step;
  Error cause;
};

// Runs `body`, and says in what it throws which step was at fault.
template <typename Body>
void in_step(std::size_t step, Body&& body) {
  try {
    body();
  } catch (const Error& error) {
    throw StepError(step, error);
  }
}

}  // namespace gantry::core
