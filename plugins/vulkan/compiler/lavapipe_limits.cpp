// The limits on loops and on nesting that lavapipe passes in silence.
#include <fmt/core.h>

#include <optional>
#include <utility>

#include "compiler/passes.hpp"
#include "compiler/rewriting.hpp"
#include "gantry/error.hpp"
#include "gantry/ir/text.hpp"

namespace gantry::vulkan {
namespace {

using ir::Builder;
using ir::Instruction;
using ir::Op;
using ir::Type;
using ir::Value;

// Each entry into a loop draws a new ticket, which every exit hands out as one more result. A loop
// that is cut takes no exit, and that result is stale. The driver would see that the result can
// only be the ticket, so there is also an exit without it that is never taken.
std::vector<Value> guard_loop(Builder& builder, Instruction loop, std::uint32_t number) {
  const Value ticket = builder.append(builtin_call("next_ticket"), Type::I32);
  Instruction decoy{.op = Op::BreakIf,
                    .operands = {builder.append(builtin_call("never"), Type::Bool)}};
  for (const Value result : loop.results) {
    decoy.operands.push_back(builder.constant(builder.type_of(result), 0));
  }
  decoy.operands.push_back(builder.constant(Type::I32, 0));

  std::vector<Instruction>& body = loop.blocks.front().instructions;
  for (Instruction& exit : body) {
    if (exit.op == Op::BreakIf) exit.operands.push_back(ticket);
  }
  body.push_back(std::move(decoy));
  std::vector<Value> results = append_again(builder, std::move(loop), Type::I32);
  builder.if_then(builder.binary(Op::NotEqual, results.back(), ticket), [&] {
    builder.append(builtin_call("report_and_return", {builder.constant(Type::I32, number)}));
  });
  results.pop_back();
  return results;
}

// lavapipe ignores the conditions below 80 levels, and says nothing. Built-ins take a few of those.
void check_depth(const ir::Module& module, const ir::Block& block, unsigned depth) {
  constexpr unsigned kMostLevels = 72;
  for (const ir::Instruction& instruction : block.instructions) {
    if (depth == kMostLevels && !instruction.blocks.empty()) {
      throw Error(GANTRY_ERROR_UNSUPPORTED,
                  fmt::format("{}: branches and loops nest more than {} levels deep here, which "
                              "lavapipe gets wrong; each `else if` is a level, so use a `switch`",
                              ir::describe(module, instruction.location), kMostLevels));
    }
    for (const ir::Block& nested : instruction.blocks) check_depth(module, nested, depth + 1);
  }
}

}  // namespace

std::vector<std::string> guard_loops(ir::Module& module) {
  std::vector<std::string> places;
  const auto expand = [&](Builder& builder, const Instruction& loop) -> ir::Expansion {
    if (loop.op != Op::Loop) return std::nullopt;
    places.push_back(ir::describe(module, loop.location));
    return guard_loop(builder, loop, places.size());
  };
  ir::expand_instructions(module.functions.front(), expand);
  return places;
}

void check_nesting(const ir::Module& module) {
  check_depth(module, module.functions.front().body, 0);
}

}  // namespace gantry::vulkan
