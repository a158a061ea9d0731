#include "gantry/ir/analysis/call_order.hpp"

#include <fmt/core.h>

#include "gantry/error.hpp"
#include "gantry/ir/text.hpp"
#include "gantry/ir/walk.hpp"

namespace gantry::ir {

// A depth-first search with its own stack, since a chain of calls may be of any length.
std::vector<std::uint32_t> callees_first(const Module& module) {
  enum class State : std::uint8_t { Unseen, Open, Done };
  struct Visit {
    std::uint32_t function;
    std::vector<const Instruction*> calls_left;
  };
  std::vector<State> states(module.functions.size());
  std::vector<Visit> path;
  std::vector<std::uint32_t> order;

  const auto enter = [&](std::uint32_t function) {
    if (states[function] != State::Unseen) return;
    states[function] = State::Open;
    path.push_back({function, {}});
    for_each_instruction(module.functions[function].body, [&](const Instruction& instruction) {
      if (instruction.op == Op::Call) path.back().calls_left.push_back(&instruction);
    });
  };

  for (std::uint32_t start = 0; start < module.functions.size(); ++start) {
    enter(start);
    while (!path.empty()) {
      Visit& visit = path.back();
      if (visit.calls_left.empty()) {
        states[visit.function] = State::Done;
        order.push_back(visit.function);
        path.pop_back();
        continue;
      }
      const Instruction& call = *visit.calls_left.back();
      visit.calls_left.pop_back();
      if (states[call.index] == State::Open) {
        throw Error(GANTRY_ERROR_COMPILE, fmt::format("{}: the call of '{}' is recursive",
                                                      describe(module, call.location),
                                                      module.functions[call.index].name));
      }
      enter(call.index);
    }
  }
  return order;
}

}  // namespace gantry::ir
