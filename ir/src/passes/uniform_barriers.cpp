#include "gantry/ir/passes/uniform_barriers.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "gantry/error.hpp"
#include "gantry/ir/analysis/variation.hpp"
#include "gantry/ir/builder.hpp"
#include "gantry/ir/walk.hpp"

namespace gantry::ir {
namespace {

using Code = std::span<Instruction>;

bool holds_barrier(const Instruction& instruction) { return contains(instruction, Op::Barrier); }

// Whether work-items may take different ways through an If, Switch or Loop.
template <typename IsVarying>
bool diverges(const Instruction& construct, IsVarying is_varying) {
  if (construct.op != Op::Loop) return is_varying(construct.operands[0]);
  return std::ranges::any_of(
      exits_of(construct), [&](const Instruction* exit) { return is_varying(exit->operands[0]); });
}

bool has_divergent_barrier(const Function& kernel, const Variation& variation) {
  bool found = false;
  for_each_instruction(kernel.body, [&](const Instruction& instruction) {
    found = found || (!instruction.blocks.empty() && diverges(instruction, [&](Value v) {
              return !variation.is_uniform(v);
            }) && holds_barrier(instruction));
  });
  return found;
}

// Removes from `code`, and returns, all that precedes the first instruction to pass `test`.
template <typename Test>
Code take_until(Code& code, Test test) {
  const auto count = static_cast<std::size_t>(std::ranges::find_if(code, test) - code.begin());
  return std::exchange(code, code.subspan(count)).first(count);
}

Instruction& take_one(Code& code) { return std::exchange(code, code.subspan(1)).front(); }

bool is_exit(const Instruction& instruction) { return instruction.op == Op::BreakIf; }

// Which work-items the original kernel would have run this code on.
struct Activity {
  std::optional<Value> predicate;  // None means all.
  bool is_anyone_active = true;    // False if that is not known.
};

// Every original value keeps its number and, on active work-items, its meaning.
class BarrierRewriter {
 public:
  BarrierRewriter(Function& kernel, const std::vector<bool>& is_varying)
      : kernel_(kernel), is_varying_(is_varying) {}

  void rewrite(Block& block, Activity activity) {
    std::vector<Instruction> code = std::exchange(block.instructions, {});
    emit(block, code, activity);
  }

 private:
  Builder builder_at(Block& block, Location location) {
    Builder builder(kernel_, block);
    builder.set_location(location);
    return builder;
  }

  void emit(Block& out, Code code, Activity activity) {
    const auto involves_all = [](const Instruction& it) {
      return is_exit(it) || holds_barrier(it);
    };
    while (true) {
      emit_work(out, take_until(code, involves_all), activity);
      if (code.empty()) return;
      emit_for_all(out, take_one(code), activity);
    }
  }

  // Emits code that has no barrier. Pure instructions stay out of the guard where they can, so that
  // what is uniform stays so; those that give pointers always do, so that pointers keep their
  // roots.
  void emit_work(Block& out, Code code, Activity activity) {
    std::vector<Instruction> run;
    std::unordered_set<Value> from_run;
    const auto end_run = [&] {
      if (!run.empty()) emit_guarded(out, *activity.predicate, std::exchange(run, {}));
      from_run = std::unordered_set<Value>{};
    };
    for (Instruction& instruction : code) {
      if (activity.predicate) {
        const bool needs_run = std::ranges::any_of(
            instruction.operands, [&](Value operand) { return from_run.contains(operand); });
        if (!is_pure(instruction.op) ||
            (needs_run && !is_pointer(kernel_.type_of(instruction.result())))) {
          from_run.insert(instruction.results.begin(), instruction.results.end());
          run.push_back(std::move(instruction));
          continue;
        }
        if (needs_run) end_run();
        instruction.no_signed_wrap = false;
      }
      out.instructions.push_back(std::move(instruction));
    }
    end_run();
  }

  // Emits `code` under an If, whose results take over the values that the code defines.
  void emit_guarded(Block& out, Value condition, std::vector<Instruction> code) {
    Instruction guard{.op = Op::If, .operands = {condition}, .location = code.front().location};
    Block taken;
    Block skipped;
    std::unordered_map<Value, Value> inner;
    for (Instruction& instruction : code) {
      for (const Value idle : idle_results(out, instruction)) {
        // A value from within the guard is no use outside it.
        skipped.yields.push_back(inner.contains(idle) ? zero_like(out, idle) : idle);
      }
      for_each_use(instruction, [&](Value& use) {
        if (const auto renamed = inner.find(use); renamed != inner.end()) use = renamed->second;
      });
      for (Value& result : instruction.results) {
        const Value outer = guard.results.emplace_back(result);
        result = inner[outer] =
            taken.yields.emplace_back(kernel_.new_value(kernel_.type_of(outer)));
      }
    }
    taken.instructions = std::move(code);
    guard.blocks.push_back(std::move(taken));
    guard.blocks.push_back(std::move(skipped));
    out.instructions.push_back(std::move(guard));
  }

  Value zero_like(Block& out, Value value) {
    return builder_at(out, kernel_.location).constant(kernel_.type_of(value), 0);
  }

  // Results for a work-item that does not run the instruction. Any would do, but a loop's own
  // initial pointer, unlike null, has the right root.
  std::vector<Value> idle_results(Block& out, const Instruction& instruction) {
    std::vector<Value> idle;
    idle.reserve(instruction.results.size());
    for (const Value result : instruction.results) {
      const Type type = kernel_.type_of(result);
      const auto& initial = instruction.operands;
      const auto alike =
          instruction.op != Op::Loop || !is_pointer(type)
              ? initial.end()
              : std::ranges::find(initial, type, [&](Value v) { return kernel_.type_of(v); });
      idle.push_back(alike != initial.end() ? *alike : zero_like(out, result));
    }
    return idle;
  }

  // Emits a barrier, a uniform exit, or a construct that holds a barrier.
  void emit_for_all(Block& out, Instruction& instruction, Activity activity) {
    if (instruction.blocks.empty()) return out.instructions.push_back(std::move(instruction));
    const bool is_loop = instruction.op == Op::Loop;
    if (diverges(instruction, [this](Value value) { return is_varying_[index_of(value)]; })) {
      return is_loop ? emit_voting_loop(out, instruction, activity)
                     : emit_arms(out, instruction, activity);
    }
    const Activity inside{activity.predicate, activity.is_anyone_active || is_loop};
    for (Block& block : instruction.blocks) rewrite(block, inside);
    if (!is_loop || activity.is_anyone_active) {
      return out.instructions.push_back(std::move(instruction));
    }
    // With nobody active, the loop's bounds may be nonsense.
    const Value anyone = vote(builder_at(out, instruction.location), *activity.predicate);
    std::vector<Instruction> loop;
    loop.push_back(std::move(instruction));
    emit_guarded(out, anyone, std::move(loop));
  }

  // For each arm, whether the branch would choose it.
  static std::vector<Value> arm_conditions(Builder& builder, const Instruction& branch) {
    const Value selector = branch.operands[0];
    if (branch.op == Op::If) return {selector, builder.logical_not(selector)};
    std::vector<Value> conditions;
    Value any_case = builder.boolean(false);
    for (const std::vector<std::uint64_t>& labels : branch.cases) {
      Value matches = builder.boolean(false);
      for (const std::uint64_t label : labels) {
        const Value constant = builder.constant(builder.type_of(selector), label);
        matches = builder.binary(Op::Or, matches, builder.binary(Op::Equal, selector, constant));
      }
      conditions.push_back(matches);
      any_case = builder.binary(Op::Or, any_case, matches);
    }
    conditions.push_back(builder.logical_not(any_case));
    return conditions;
  }

  // Every arm runs up to its next barrier before any goes past one, as on hardware where barriers
  // are counted.
  void emit_arms(Block& out, Instruction& branch, Activity activity) {
    struct Arm {
      Code rest;
      Activity activity;
    };
    Builder builder = builder_at(out, branch.location);
    const std::vector<Value> conditions = arm_conditions(builder, branch);
    std::vector<Arm> arms;
    for (std::size_t i = 0; i < conditions.size(); ++i) {
      const Value outer = activity.predicate ? *activity.predicate : builder.boolean(true);
      arms.push_back(
          {branch.blocks[i].instructions, {builder.binary(Op::And, outer, conditions[i]), false}});
    }
    while (!arms.empty()) {
      for (Arm& arm : arms) emit_work(out, take_until(arm.rest, holds_barrier), arm.activity);
      std::erase_if(arms, [](const Arm& arm) { return arm.rest.empty(); });
      std::optional<std::uint32_t> scopes;
      for (Arm& arm : arms) {
        Instruction& next = take_one(arm.rest);
        if (next.op == Op::Barrier) {
          scopes = scopes.value_or(0) | next.index;
          builder.set_location(next.location);
        } else {
          emit_for_all(out, next, arm.activity);
        }
      }
      if (scopes) builder.barrier(*scopes);
    }
    select_results(builder_at(out, branch.location), branch, conditions);
  }

  static void select_results(Builder builder, const Instruction& branch,
                             std::span<const Value> conditions) {
    for (std::size_t i = 0; i < branch.results.size(); ++i) {
      Value other = branch.blocks.back().yields[i];
      for (std::size_t arm = 1; arm + 1 < branch.blocks.size(); ++arm) {
        other = builder.select(conditions[arm], branch.blocks[arm].yields[i], other);
      }
      builder.append({.op = Op::Select,
                      .operands = {conditions[0], branch.blocks[0].yields[i], other},
                      .results = {branch.results[i]}});
    }
  }

  // A work-item that takes an exit notes its results and turns inactive. The loop's only real exit
  // stands in place of the last.
  void emit_voting_loop(Block& out, Instruction& loop, Activity activity) {
    Block& body = loop.blocks[0];
    const auto carry = [&](Value initial) {
      loop.operands.push_back(initial);
      return body.parameters.emplace_back(kernel_.new_value(kernel_.type_of(initial)));
    };
    std::vector<Value> results = idle_results(out, loop);
    for (Value& result : results) result = carry(result);
    Value active = carry(activity.predicate ? *activity.predicate
                                            : builder_at(out, loop.location).boolean(true));

    std::size_t exits_left = exits_of(loop).size();
    std::vector<Instruction> original = std::exchange(body.instructions, {});
    Code code = original;
    for (; exits_left != 0; --exits_left) {
      emit(body, take_until(code, is_exit), {active, false});
      const Instruction& exit = take_one(code);
      Builder builder = builder_at(body, exit.location);
      const Value leaves = builder.binary(Op::And, active, exit.operands[0]);
      for (std::size_t i = 0; i < results.size(); ++i) {
        results[i] = builder.select(leaves, exit.operands[1 + i], results[i]);
      }
      active = builder.binary(Op::And, active, builder.logical_not(exit.operands[0]));
      if (exits_left == 1) builder.break_if(builder.logical_not(vote(builder, active)), results);
    }
    emit(body, code, {active, true});
    body.yields.insert(body.yields.end(), results.begin(), results.end());
    body.yields.push_back(active);
    out.instructions.push_back(std::move(loop));
  }

  // Whether `predicate` holds on any work-item of the group.
  Value vote(Builder builder, Value predicate) {
    if (!ballot_) {
      ballot_ = static_cast<std::uint32_t>(kernel_.variables.size());
      kernel_.variables.push_back({"vote", Type::LocalPointer, 4, 4, builder.location()});
    }
    const Value ballot =
        builder.append({.op = Op::VariableAddress, .index = *ballot_}, Type::LocalPointer);
    const Value no = builder.constant(Type::I32, 0);
    builder.barrier(kLocalMemory);  // Everyone has read the previous vote.
    builder.store(ballot, no);
    builder.barrier(kLocalMemory);
    builder.if_then(predicate, [&] { builder.store(ballot, builder.constant(Type::I32, 1)); });
    builder.barrier(kLocalMemory);
    return builder.binary(Op::NotEqual, builder.load(Type::I32, ballot), no);
  }

  Function& kernel_;
  const std::vector<bool>& is_varying_;
  std::optional<std::uint32_t> ballot_;
};

}  // namespace

// Guarding a load makes its result vary, which can make a loop diverge that did not before. Such a
// loop must know who was active on entry, so each attempt starts again from the original kernel,
// knowing what varied in the attempts before it.
bool make_barriers_uniform(Function& kernel) {
  if (std::ranges::none_of(kernel.body.instructions, holds_barrier)) return false;
  Variation variation(kernel);
  if (!has_divergent_barrier(kernel, variation)) return false;

  std::vector<bool> is_varying(kernel.types.size());
  while (true) {
    const std::vector<bool> before = is_varying;
    for (std::size_t i = 0; i < is_varying.size(); ++i) {
      if (!variation.is_uniform(static_cast<Value>(i))) is_varying[i] = true;
    }
    if (is_varying == before) {
      throw Error(GANTRY_ERROR_INTERNAL, "the barriers of '" + kernel.name + "' stay divergent");
    }
    Function attempt = kernel;
    BarrierRewriter(attempt, is_varying).rewrite(attempt.body, {});
    variation = Variation(attempt);
    if (has_divergent_barrier(attempt, variation)) continue;
    kernel = std::move(attempt);
    return true;
  }
}

}  // namespace gantry::ir
