#include "gantry/ir/gpu/coarsen.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>
#include <utility>

#include "gantry/ir/builder.hpp"
#include "gantry/ir/passes/merge_accesses.hpp"
#include "gantry/ir/passes/simplify.hpp"
#include "gantry/ir/passes/specialize.hpp"
#include "gantry/ir/passes/unroll.hpp"
#include "gantry/ir/walk.hpp"
#include "gantry/plugin/compiler.h"
#include "gpu/coarsening.hpp"
#include "passes/copier.hpp"
#include "passes/float_environment.hpp"

namespace gantry::ir {
namespace {

// Each round joins one more store, or one more level of branches.
constexpr int kMaxJoinRounds = 16;

bool is_x(const Instruction& instruction) {
  return instruction.op == Op::GlobalId && instruction.index == 0;
}

// One work-item's copy of the kernel's values.
struct Item {
  Value x;
  Copier values;
};

// Writes the coarsened kernel. A position is a global id on axis 0, less the offset.
class RowWriter {
 public:
  RowWriter(const Function& source, const RowPlan& plan, std::uint32_t facts)
      : source_(source),
        plan_(plan),
        definitions_(source),
        addresses_(source, facts),
        position_type_((facts & GANTRY_FACT_SMALL_IDS) != 0 ? Type::I32 : Type::I64),
        target_(without_body(source)),
        builder_(target_, target_.body) {
    builder_.set_location(source.location);
  }

  Function write() && {
    const Value threads = query(Op::LocalSize);
    const Value length = number(plan_.length);
    const Value group_start = multiply(multiply(query(Op::GroupId), threads), length);
    const Value row_start = add(group_start, multiply(query(Op::LocalId), length));
    const Value row_end = add(row_start, number(plan_.length - 1));

    const Value is_aligned = test_alignment();
    const Value is_whole = builder_.binary(Op::UnsignedLess, row_end, query(Op::GlobalSize));
    const Value is_regular = both(both(is_aligned, is_whole), test_guards(row_start, row_end));
    builder_.if_else(
        is_regular, [&] { return write_row(row_start); },
        [&] {
          // All threads along x are misaligned if one is. They then take turns, so that neighbours
          // still access neighbouring addresses.
          const Value turn = add(group_start, query(Op::LocalId));
          return write_one_by_one(builder_.select(is_aligned, row_start, turn),
                                  builder_.select(is_aligned, number(1), threads));
        });
    return std::move(target_);
  }

 private:
  Value query(Op op) {
    return builder_.resize(builder_.launch_query(op, 0), position_type_, false);
  }
  Value number(std::uint64_t bits) { return builder_.constant(position_type_, bits); }
  Value add(Value a, Value b) { return builder_.binary(Op::Add, a, b); }
  Value multiply(Value a, Value b) { return builder_.binary(Op::Mul, a, b); }
  Value both(Value a, Value b) { return builder_.binary(Op::And, a, b); }

  Item item_at(Value position) {
    const Value x = add(position, query(Op::GlobalOffset));
    return {builder_.resize(x, Type::I64, false), Copier(source_, target_)};
  }

  // Copies an instruction, and all that it owns, for one work-item.
  void write_for(Item& item, const Instruction& original) {
    if (is_x(original)) return item.values.bind(original.results, {&item.x, 1});
    builder_.insert(item.values.copy(original, [&](const Block& from, Block& to) {
      to.instructions = builder_.block([&] { return write_for(item, from); }).instructions;
    }));
  }

  std::vector<Value> write_for(Item& item, const Block& block) {
    for (const Instruction& instruction : block.instructions) write_for(item, instruction);
    return {};
  }

  // Computes all that is foreseeable of a work-item, whatever branches it would take.
  Copier foresee(Value position) {
    Item item = item_at(position);
    for_each_instruction(source_.body, [&](const Instruction& original) {
      if (!is_pure(original.op) || !plan_.is_foreseeable[index_of(original.result())]) return;
      Instruction unguarded = original;
      unguarded.no_signed_wrap = false;
      write_for(item, unguarded);
    });
    return std::move(item.values);
  }

  unsigned row_alignment(const RowAccess& access) const {
    return alignment_of(access.stride * plan_.length);
  }

  // Whether the base of each access is aligned. That is the same for every row along x.
  Value test_alignment() {
    const Copier at_start = foresee(number(0));
    const auto low_bits = [&](Value value) {
      return builder_.resize(builder_.reinterpret(value, Type::I64), Type::I32, false);
    };
    Value stray_bits = builder_.constant(Type::I32, 0);
    std::set<std::uint32_t> bases;
    for (const RowAccess& access : plan_.accesses) {
      if (!bases.insert(access.address.base).second) continue;
      Value base = builder_.constant(Type::I32, -access.address.offset);
      Value pointer = access.instruction->operands.front();
      for (; definitions_[pointer]->op == Op::Offset;
           pointer = definitions_[pointer]->operands[0]) {
        base = add(base, low_bits(at_start.copy_of(definitions_[pointer]->operands[1])));
      }
      if (addresses_.of(pointer).alignment() < row_alignment(access)) {
        base = add(base, low_bits(at_start.copy_of(pointer)));
      }
      const Value mask = builder_.constant(Type::I32, row_alignment(access) - 1);
      stray_bits = builder_.binary(Op::Or, stray_bits, builder_.binary(Op::And, base, mask));
    }
    return builder_.binary(Op::Equal, stray_bits, builder_.constant(Type::I32, 0));
  }

  Value test_guards(Value row_start, Value row_end) {
    const Copier first = foresee(row_start);
    const Copier last = foresee(row_end);
    Value agrees = builder_.boolean(true);
    for (const RowGuard& guard : plan_.guards) {
      const bool rises = guard.stride > 0;
      agrees = both(agrees, test_guard(guard, rises ? first : last, rises ? last : first));
    }
    return agrees;
  }

  // Whether the row agrees, judged by the ends at which the stepping operand is least and greatest.
  Value test_guard(const RowGuard& guard, const Copier& low_end, const Copier& high_end) {
    const Instruction& comparison = *guard.comparison;
    const Value stepping = comparison.operands[guard.stepping_operand];
    const Value low = low_end.copy_of(stepping);
    if (comparison.op == Op::Equal || comparison.op == Op::NotEqual) {
      const Value fixed = low_end.copy_of(comparison.operands[1 - guard.stepping_operand]);
      const Value span =
          builder_.constant(source_.type_of(stepping), std::abs(guard.stride) * (plan_.length - 1));
      return builder_.binary(Op::UnsignedLess, span, builder_.binary(Op::Sub, fixed, low));
    }
    const bool is_signed = comparison.op == Op::SignedLess || comparison.op == Op::SignedLessEqual;
    const Value does_not_wrap = builder_.binary(is_signed ? Op::SignedLess : Op::UnsignedLess, low,
                                                high_end.copy_of(stepping));
    const Value ends_differ = builder_.binary(Op::Xor, low_end.copy_of(comparison.result()),
                                              high_end.copy_of(comparison.result()));
    return both(does_not_wrap, builder_.logical_not(ends_differ));
  }

  std::vector<Value> write_one_by_one(Value start, Value step) {
    const Value stop = add(start, multiply(step, number(plan_.length)));
    const Value end = builder_.binary(Op::UnsignedMin, stop, query(Op::GlobalSize));
    return builder_.loop({start}, [&](std::span<const Value> position) {
      builder_.break_if(builder_.binary(Op::UnsignedLessEqual, end, position[0]));
      Item item = item_at(position[0]);
      write_for(item, source_.body);
      return std::vector{add(position[0], step)};
    });
  }

  std::vector<Value> write_row(Value start) {
    for (unsigned i = 0; i < plan_.length; ++i) row_.push_back(item_at(add(start, number(i))));
    return write_together(source_.body);
  }

  // Gives each work-item's yields, one after another.
  std::vector<Value> write_together(const Block& block) {
    for (const Instruction& instruction : block.instructions) {
      const auto access = std::ranges::find(plan_.accesses, &instruction, &RowAccess::instruction);
      if (access != plan_.accesses.end()) {
        write_access(*access);
      } else if (!instruction.blocks.empty() && is_shared(instruction.operands.front())) {
        write_branch(instruction);
      } else if (instruction.blocks.empty() && !instruction.results.empty() &&
                 is_shared(instruction.result())) {
        Item& first = row_.front();
        write_for(first, instruction);
        const std::vector<Value> results = first.values.copies_of(instruction.results);
        for (Item& item : row_) item.values.bind(instruction.results, results);
      } else {
        for (Item& item : row_) write_for(item, instruction);
      }
    }
    std::vector<Value> yields;
    for (const Item& item : row_) {
      std::ranges::copy(item.values.copies_of(block.yields), std::back_inserter(yields));
    }
    return yields;
  }

  bool is_shared(Value value) const { return plan_.is_shared[index_of(value)]; }

  void write_access(const RowAccess& access) {
    const Instruction& original = *access.instruction;
    const Value first = row_.front().values.copy_of(original.operands.front());
    for (std::int64_t distance = 0; Item & item : row_) {
      Instruction made = item.values.copy(original, [](const Block&, Block&) {});
      made.operands.front() = builder_.offset(first, builder_.constant(Type::I64, distance));
      made.immediate = std::max<std::uint64_t>(
          made.immediate, alignment_of(row_alignment(access) | (access.address.offset + distance)));
      builder_.insert(std::move(made));
      distance += access.stride;
    }
  }

  void write_branch(const Instruction& original) {
    Instruction branch{.op = original.op,
                       .operands = row_.front().values.copies_of(original.operands),
                       .cases = original.cases,
                       .location = original.location};
    for (const Block& arm : original.blocks) {
      branch.blocks.push_back(builder_.block([&] { return write_together(arm); }));
    }
    for (Item& item : row_) {
      std::ranges::copy(item.values.define(original.results), std::back_inserter(branch.results));
    }
    builder_.insert(std::move(branch));
  }

  const Function& source_;
  const RowPlan& plan_;
  Definitions definitions_;
  Addresses addresses_;
  Type position_type_;
  Function target_;
  Builder builder_;
  std::vector<Item> row_;
};

std::size_t count_accesses(const Function& kernel) {
  std::size_t count = 0;
  for_each_instruction(kernel.body, [&](const Instruction& instruction) {
    if (is_memory_access(instruction.op)) ++count;
  });
  return count;
}

// Takes away what would keep a row from making its accesses together.
void straighten(Function& kernel, std::span<const Constant> constants, std::uint32_t facts) {
  if (unroll_all_loops(kernel)) simplify(kernel, constants);
  for (int round = 0; round < kMaxJoinRounds && join_stores(kernel, facts); ++round) {
    simplify(kernel, constants);
  }
}

}  // namespace

unsigned coarsen(Module& prepared, std::uint32_t facts) {
  if (estimate_cost(prepared.functions.front()) > kMaxCoarsenedCost) return 1;
  const DefaultFloatEnvironment environment;
  Function kernel = prepared.functions.front();
  straighten(kernel, prepared.constants, facts);
  const std::optional<RowPlan> plan = plan_rows(kernel, facts);
  if (!plan) return 1;

  Function coarse = RowWriter(kernel, *plan, facts).write();
  specialize(coarse, {.known = facts & GANTRY_FACT_ZERO_OFFSET});
  simplify(coarse, prepared.constants);
  merge_accesses(coarse, Merging::Aligned, facts);
  simplify(coarse, prepared.constants);

  // It pays if a row makes at most half the accesses of its work-items. The code also holds one
  // work-item's.
  const std::size_t accesses = count_accesses(kernel);
  if (count_accesses(coarse) > accesses + accesses * plan->length / 2) return 1;
  prepared.functions.front() = std::move(coarse);
  return plan->length;
}

}  // namespace gantry::ir
