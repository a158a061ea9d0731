#include "gantry/ir/passes/unroll.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "copier.hpp"
#include "gantry/ir/evaluate.hpp"
#include "gantry/ir/walk.hpp"
#include "private_uses.hpp"

namespace gantry::ir {
namespace {

constexpr std::uint64_t kMaxUnrolledArrayBytes = 1024;
constexpr std::size_t kUnrollTotalBudget = 32768;  // Instructions.
constexpr int kMaxUnrollAttempts = 4;

// For one nest of loops.
struct UnrollLimits {
  std::size_t trips = 64;
  std::size_t instructions = 8192;
};

using LoopSet = std::unordered_set<const Instruction*>;

// A graph of what each value needs in order to become a constant. Its nodes are the values, and
// after them the loops: a loop's parameters and results need it unrolled, and for that it needs
// its exit conditions.
class Needs {
 public:
  explicit Needs(const Function& function) : inputs_(function.types.size()) {
    for (const Value parameter : function.body.parameters) unknown_.push_back(index_of(parameter));
    for_each_instruction(function.body, [&](const Instruction& instruction) {
      if (instruction.op == Op::Loop) return add_loop(instruction);
      const bool is_computed = instruction.op == Op::Constant || can_evaluate(instruction.op);
      for (const Value result : instruction.results) {
        if (!is_computed) unknown_.push_back(index_of(result));
        for (const Value operand : instruction.operands) add(result, operand);
      }
    });
  }

  // The loops that make every index of some array constant, without any of `refused`.
  LoopSet loops_for(std::span<const std::vector<std::size_t>> arrays,
                    const LoopSet& refused) const {
    std::vector<std::size_t> unknown = unknown_;
    for (const Instruction* loop : refused) unknown.push_back(loop_nodes_.at(loop));
    const std::vector<bool> stays_unknown = reach(users(), std::move(unknown));

    std::vector<std::size_t> wanted;
    for (const std::vector<std::size_t>& indices : arrays) {
      if (std::ranges::any_of(indices, [&](std::size_t i) { return stays_unknown[i]; })) continue;
      wanted.insert(wanted.end(), indices.begin(), indices.end());
    }
    const std::vector<bool> is_needed = reach(inputs_, std::move(wanted));
    LoopSet loops;
    for (const auto& [loop, node] : loop_nodes_) {
      if (is_needed[node]) loops.insert(loop);
    }
    return loops;
  }

 private:
  using Edges = std::vector<std::vector<std::size_t>>;

  static std::vector<bool> reach(const Edges& edges, std::vector<std::size_t> pending) {
    std::vector<bool> is_reached(edges.size());
    while (!pending.empty()) {
      const std::size_t node = pending.back();
      pending.pop_back();
      if (!is_reached[node]) pending.insert(pending.end(), edges[node].begin(), edges[node].end());
      is_reached[node] = true;
    }
    return is_reached;
  }

  Edges users() const {
    Edges reversed(inputs_.size());
    for (std::size_t node = 0; node < inputs_.size(); ++node) {
      for (const std::size_t input : inputs_[node]) reversed[input].push_back(node);
    }
    return reversed;
  }

  void add(Value value, Value input) { inputs_[index_of(value)].push_back(index_of(input)); }

  void add_loop(const Instruction& loop) {
    const std::size_t node = loop_nodes_[&loop] = inputs_.size();
    inputs_.emplace_back();
    const Block& body = loop.blocks[0];
    for (std::size_t i = 0; i < body.parameters.size(); ++i) {
      inputs_[index_of(body.parameters[i])] = {node, index_of(loop.operands[i]),
                                               index_of(body.yields[i])};
    }
    for (const Value result : loop.results) inputs_[index_of(result)] = {node};
    for (const Instruction* exit : exits_of(loop)) {
      inputs_[node].push_back(index_of(exit->operands[0]));
      for (std::size_t i = 0; i < loop.results.size(); ++i) {
        add(loop.results[i], exit->operands[1 + i]);
      }
    }
  }

  Edges inputs_;
  std::vector<std::size_t> unknown_;
  std::unordered_map<const Instruction*, std::size_t> loop_nodes_;
};

// For each private array that could be promoted, the values by which its address is offset.
std::vector<std::vector<std::size_t>> array_indices(const Function& function) {
  const PrivateUses uses(function);
  std::vector<std::vector<std::size_t>> arrays(function.variables.size());
  for_each_instruction(function.body, [&](const Instruction& instruction) {
    if (instruction.op != Op::Offset) return;
    const auto variable = uses.variable_of(instruction.result());
    if (variable && !uses.escapes(*variable) &&
        function.variables[*variable].size <= kMaxUnrolledArrayBytes) {
      arrays[*variable].push_back(index_of(instruction.operands[1]));
    }
  });
  std::erase_if(arrays, [](const std::vector<std::size_t>& indices) { return indices.empty(); });
  return arrays;
}

// Copies a function, running the chosen loops as it goes. If one of them is too long it is added
// to `refused`, and the copy is of no use.
class Unroller {
 public:
  Unroller(const Function& source, const LoopSet& chosen, LoopSet& refused, UnrollLimits limits)
      : source_(source),
        limits_(limits),
        chosen_(chosen),
        refused_(refused),
        target_(without_body(source)),
        copier_(source, target_) {}

  Function run() && {
    target_.body = copier_.copy(source_.body, [this](auto& from, auto& to) { fill(from, to); });
    return std::move(target_);
  }

 private:
  void fill(const Block& original, Block& block) {
    for (const Instruction& instruction : original.instructions) append(instruction, block);
  }

  void append(const Instruction& original, Block& block) {
    if (outermost_ != nullptr) ++spent_;
    if (original.op == Op::Loop && chosen_.contains(&original)) return unroll(original, block);
    block.instructions.push_back(
        copier_.copy(original, [this](const Block& from, Block& to) { fill(from, to); }));
    track_constant(block.instructions.back());
  }

  void track_constant(const Instruction& made) {
    if (made.op == Op::Constant) constants_[made.result()] = made.immediate;
    if (!can_evaluate(made.op)) return;
    std::array<std::uint64_t, 3> operands{};
    for (std::size_t i = 0; i < made.operands.size(); ++i) {
      const auto found = constants_.find(made.operands[i]);
      if (found == constants_.end()) return;
      operands[i] = found->second;
    }
    constants_[made.result()] = evaluate(made.op, target_.type_of(made.operands[0]),
                                         target_.type_of(made.result()), operands);
  }

  void unroll(const Instruction& loop, Block& block) {
    const bool is_outermost = outermost_ == nullptr;
    if (is_outermost) {
      outermost_ = &loop;
      limit_ = std::min(spent_ + limits_.instructions, kUnrollTotalBudget);
    }
    if (!run_to_exit(loop, block)) {
      refused_.insert(spent_ > limit_ ? outermost_ : &loop);
      copier_.define(loop.results);
    }
    if (is_outermost) outermost_ = nullptr;
  }

  bool run_to_exit(const Instruction& loop, Block& block) {
    const Block& body = loop.blocks[0];
    copier_.bind(body.parameters, copier_.copies_of(loop.operands));
    for (std::size_t trip = 0; trip <= limits_.trips && spent_ <= limit_; ++trip) {
      for (const Instruction& instruction : body.instructions) {
        if (instruction.op != Op::BreakIf) {
          append(instruction, block);
          continue;
        }
        const auto condition = constants_.find(copier_.copy_of(instruction.operands[0]));
        if (condition == constants_.end()) return false;
        if (condition->second == 0) continue;
        copier_.bind(loop.results, copier_.copies_of(std::span{instruction.operands}.subspan(1)));
        return true;
      }
      copier_.bind(body.parameters, copier_.copies_of(body.yields));
    }
    return false;
  }

  const Function& source_;
  UnrollLimits limits_;
  const LoopSet& chosen_;
  LoopSet& refused_;
  Function target_;
  Copier copier_;
  std::unordered_map<Value, std::uint64_t> constants_;  // In the target.
  const Instruction* outermost_ = nullptr;              // Of the loops being unrolled.
  std::size_t spent_ = 0;
  std::size_t limit_ = 0;
};

// `choose` gives the loops to unroll, from those that have proved too long.
bool unroll_chosen(Function& function, const std::function<LoopSet(const LoopSet&)>& choose,
                   UnrollLimits limits = {}) {
  LoopSet refused;
  for (int attempt = 0; attempt < kMaxUnrollAttempts; ++attempt) {
    const LoopSet chosen = choose(refused);
    if (chosen.empty()) break;
    const std::size_t refused_before = refused.size();
    Function unrolled = Unroller(function, chosen, refused, limits).run();
    if (refused.size() != refused_before) continue;
    function = std::move(unrolled);
    return true;
  }
  return false;
}

LoopSet loops_where(const Function& function, const auto& is_wanted) {
  LoopSet loops;
  for_each_instruction(function.body, [&](const Instruction& instruction) {
    if (instruction.op == Op::Loop && is_wanted(instruction)) loops.insert(&instruction);
  });
  return loops;
}

}  // namespace

bool unroll_loops(Function& function) {
  const auto arrays = array_indices(function);
  if (arrays.empty()) return false;
  const Needs needs(function);
  return unroll_chosen(function,
                       [&](const LoopSet& refused) { return needs.loops_for(arrays, refused); });
}

bool unroll_all_loops(Function& function) {
  return unroll_chosen(function, [&](const LoopSet& refused) {
    return loops_where(function, [&](const Instruction&) { return refused.empty(); });
  });
}

bool unroll_barrier_loops(Function& function) {
  const auto choose = [&](const LoopSet& refused) {
    return loops_where(function, [&](const Instruction& loop) {
      return !refused.contains(&loop) && contains(loop, Op::Barrier);
    });
  };
  return unroll_chosen(function, choose, {.trips = 8, .instructions = 512});
}

}  // namespace gantry::ir
