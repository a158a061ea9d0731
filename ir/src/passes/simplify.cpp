#include "gantry/ir/passes/simplify.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "folder.hpp"
#include "gantry/ir/passes/dead_code.hpp"
#include "gantry/ir/walk.hpp"

namespace gantry::ir {
namespace {

// A round sees all that comes before an instruction, so only what flows backwards, round a loop or
// from dead code, needs another.
constexpr int kMaxSimplifyRounds = 8;

// How many instructions the two arms of an If may have between them and still become Selects.
constexpr std::size_t kMaxSpeculated = 8;

bool is_cheap(const Instruction& instruction) {
  const Op op = instruction.op;
  return is_pure(op) && op != Op::Builtin && op != Op::FloatDiv && !is_division(op);
}

bool is_worth_speculating(const Instruction& branch) {
  std::size_t size = 0;
  for (const Block& arm : branch.blocks) size += arm.instructions.size();
  return size <= kMaxSpeculated && std::ranges::all_of(branch.blocks, [](const Block& arm) {
           return std::ranges::all_of(arm.instructions, is_cheap);
         });
}

// One round: feeds a function's instructions, in order, through a Folder that builds it anew.
class Simplifier {
 public:
  Simplifier(Function& function, std::span<const Constant> constants)
      : function_(function),
        constants_(constants),
        old_types_(std::exchange(function.types, {})),
        replacements_(old_types_.size(), kNotYetMade),
        folder_(function) {}

  // Returns whether a loop parameter has turned out never to change.
  bool run() {
    Block& body = function_.body;
    define(body.parameters);
    rewrite_contents(body);
    folder_.finish();
    return found_invariant_;
  }

 private:
  static constexpr Value kNotYetMade{~std::uint32_t{0}};

  Value& replacement(Value old) { return replacements_[index_of(old)]; }

  void replace(std::vector<Value>& values) {
    for (Value& value : values) value = replacement(value);
  }

  void define(std::vector<Value>& values) {
    for (Value& value : values) {
      const Value fresh = folder_.new_value(old_types_[index_of(value)]);
      replacement(std::exchange(value, fresh)) = fresh;
    }
  }

  void bind(std::span<const Value> old, std::span<const Value> values) {
    for (std::size_t i = 0; i < old.size(); ++i) replacement(old[i]) = values[i];
  }

  void apply_assumptions(std::span<Value> values) {
    for (Value& value : values) value = folder_.under_assumptions(value);
  }

  // Moves a block's instructions into the open scope, and updates its yields.
  void rewrite_contents(Block& block) {
    for (Instruction& instruction : std::exchange(block.instructions, {})) {
      folder_.set_location(instruction.location);
      replace(instruction.operands);
      if (instruction.op != Op::BreakIf) {
        rewrite(instruction);
      } else if (rewrite_exit(instruction)) {
        block.yields = block.parameters;
        return;
      }
    }
    replace(block.yields);
    apply_assumptions(block.yields);
  }

  void rewrite(Instruction& instruction) {
    switch (instruction.op) {
      case Op::If:
      case Op::Switch: return rewrite_branch(instruction);
      case Op::Loop: return rewrite_loop(instruction);
      case Op::Builtin: return rewrite_builtin(instruction);
      case Op::Load:
        if (fold_load(instruction)) return;
        [[fallthrough]];
      default: return is_pure(instruction.op) ? rewrite_pure(instruction) : keep(instruction);
    }
  }

  void keep(Instruction& instruction) {
    define(instruction.results);
    folder_.append(std::move(instruction));
  }

  void rewrite_pure(const Instruction& instruction) {
    Expression expression{.op = instruction.op,
                          .type = old_types_[index_of(instruction.result())],
                          .arity = static_cast<std::uint8_t>(instruction.operands.size()),
                          .no_signed_wrap = instruction.no_signed_wrap,
                          .index = instruction.index,
                          .immediate = instruction.immediate};
    std::ranges::copy(instruction.operands, expression.operands.begin());
    replacement(instruction.result()) = folder_.make(expression);
  }

  void rewrite_builtin(Instruction& call) {
    std::vector<Value>& results = builtin_results_[{call.name, call.operands}];
    const auto can_stand_for = [&](Value earlier, Value old) {
      return folder_.is_visible(earlier) && folder_.type_of(earlier) == old_types_[index_of(old)];
    };
    if (std::ranges::equal(results, call.results, can_stand_for))
      return bind(call.results, results);
    define(call.results);
    results = call.results;
    folder_.append(std::move(call));
  }

  // Returns whether the load is of known, constant data.
  bool fold_load(const Instruction& load) {
    Expression address = folder_.definition(load.operands[0]);
    std::optional<std::uint64_t> offset = 0;
    if (address.op == Op::Offset) {
      offset = folder_.bits_of(address.operands[1]);
      address = folder_.definition(address.operands[0]);
    }
    const Type type = old_types_[index_of(load.result())];
    if (address.op != Op::ConstantAddress || !offset || load.is_volatile || is_pointer(type)) {
      return false;
    }
    const std::vector<std::uint8_t>& data = constants_[address.index].bytes;
    if (*offset > data.size() || load.results.size() * byte_size(type) > data.size() - *offset) {
      return false;
    }
    const std::uint8_t* next = data.data() + *offset;
    for (const Value result : load.results) {
      std::uint64_t bits = 0;
      for (unsigned shift = 0; shift < bit_width(type); shift += 8)
        bits |= std::uint64_t{*next++} << shift;
      replacement(result) = folder_.constant(type, bits);
    }
    return true;
  }

  void rewrite_branch(Instruction& branch) {
    const Value selector = folder_.under_assumptions(branch.operands[0]);
    if (const auto bits = folder_.bits_of(selector); bits || branch.blocks.size() == 1) {
      Block& taken = branch.blocks[arm_taken(branch, bits.value_or(0))];
      rewrite_contents(taken);
      return bind(branch.results, taken.yields);
    }
    for (Block& arm : branch.blocks) {
      folder_.open_scope();
      if (branch.op == Op::If) folder_.assume(selector, &arm == &branch.blocks.front());
      rewrite_contents(arm);
      arm.instructions = folder_.close_scope();
    }
    folder_.set_location(branch.location);
    if (branch.op == Op::If && is_worth_speculating(branch)) speculate(branch);

    const std::vector<Value> old_results = branch.results;
    define(branch.results);
    for (std::size_t i = 0; i < old_results.size(); ++i) {
      if (const auto value = result_from_outside(branch, i)) replacement(old_results[i]) = *value;
    }
    if (branch.op == Op::If && branch.blocks[0].instructions.empty() &&
        !branch.blocks[1].instructions.empty()) {
      branch.operands[0] = folder_.logical_not(selector);
      std::swap(branch.blocks[0], branch.blocks[1]);
    }
    const auto is_empty = [](const Block& arm) { return arm.instructions.empty(); };
    if (branch.op == Op::If && std::ranges::all_of(branch.blocks, is_empty)) return;
    folder_.append(std::move(branch));
  }

  // Empties the arms into the open scope. What could not overflow under the condition now may.
  void speculate(Instruction& branch) {
    for (Block& arm : branch.blocks) {
      for (Instruction& instruction : std::exchange(arm.instructions, {})) {
        instruction.no_signed_wrap = false;
        folder_.readmit(std::move(instruction));
      }
    }
  }

  // A branch's result as a value that does not need the branch.
  std::optional<Value> result_from_outside(const Instruction& branch, std::size_t result) {
    const Value first = branch.blocks[0].yields[result];
    for (const Block& arm : branch.blocks) {
      const Value yielded = arm.yields[result];
      if (!folder_.is_visible(yielded) || (branch.op == Op::Switch && yielded != first)) return {};
    }
    if (branch.op == Op::Switch) return first;
    return folder_.select(branch.operands[0], first, branch.blocks[1].yields[result]);
  }

  // Returns whether the exit is always taken.
  bool rewrite_exit(Instruction& exit) {
    const Value condition = exit.operands[0] = folder_.under_assumptions(exit.operands[0]);
    const auto is_taken = folder_.bits_of(condition);
    if (is_taken == 0) return false;
    folder_.open_scope();
    folder_.assume(condition, true);
    apply_assumptions(std::span{exit.operands}.subspan(1));
    folder_.close_scope();
    folder_.append(std::move(exit));
    folder_.assume(condition, false);
    return is_taken.has_value();
  }

  void drop_invariant_parameters(Instruction& loop) {
    Block& body = loop.blocks[0];
    std::size_t kept = 0;
    for (std::size_t i = 0; i < loop.operands.size(); ++i) {
      const Value next = body.yields[i];
      if (next == body.parameters[i] || replacement(next) == loop.operands[i]) {
        replacement(body.parameters[i]) = loop.operands[i];
        continue;
      }
      loop.operands[kept] = loop.operands[i];
      body.parameters[kept] = body.parameters[i];
      body.yields[kept++] = next;
    }
    for (auto* values : {&loop.operands, &body.parameters, &body.yields}) values->resize(kept);
  }

  void rewrite_loop(Instruction& loop) {
    drop_invariant_parameters(loop);
    Block& body = loop.blocks[0];
    folder_.open_scope();
    define(body.parameters);
    rewrite_contents(body);
    body.instructions = folder_.close_scope();
    for (std::size_t i = 0; i < body.yields.size(); ++i) {
      found_invariant_ |=
          body.yields[i] == body.parameters[i] || body.yields[i] == loop.operands[i];
    }

    const std::vector<const Instruction*> exits = exits_of(loop);
    if (exits.size() == 1 && folder_.bits_of(exits[0]->operands[0]) && body.parameters.empty()) {
      bind(loop.results, std::span{exits[0]->operands}.subspan(1));
      body.instructions.pop_back();
      for (Instruction& once : body.instructions) folder_.readmit(std::move(once));
      return;
    }
    const std::vector<Value> old_results = loop.results;
    define(loop.results);
    for (std::size_t i = 0; i < old_results.size() && !exits.empty(); ++i) {
      const Value first = exits[0]->operands[1 + i];
      const auto agrees = [&](const Instruction* exit) { return exit->operands[1 + i] == first; };
      if (folder_.is_visible(first) && std::ranges::all_of(exits, agrees)) {
        replacement(old_results[i]) = first;
      }
    }
    folder_.append(std::move(loop));
  }

  Function& function_;
  std::span<const Constant> constants_;
  std::vector<Type> old_types_;
  std::vector<Value> replacements_;  // Of each old value.
  Folder folder_;
  std::map<std::pair<std::string, std::vector<Value>>, std::vector<Value>> builtin_results_;
  bool found_invariant_ = false;
};

std::size_t weight_of(const Function& function) {
  std::size_t weight = 0;
  for_each_instruction(function.body, [&](const Instruction& instruction) {
    weight += 1 + instruction.operands.size() + instruction.results.size();
  });
  return weight;
}

}  // namespace

void simplify(Function& function, std::span<const Constant> constants) {
  std::size_t weight = weight_of(function);
  for (int round = 0; round < kMaxSimplifyRounds; ++round) {
    const bool found_invariant = Simplifier(function, constants).run();
    eliminate_dead_code(function);
    const std::size_t before = std::exchange(weight, weight_of(function));
    if (weight == before && !found_invariant) break;
  }
}

}  // namespace gantry::ir
