#include "codegen/regions.hpp"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <span>

#include "codegen/items.hpp"
#include "codegen/sweep.hpp"

namespace gantry::cpu {
namespace {

using ValueSpan = std::span<const ir::Value>;
using ValueSet = llvm::DenseSet<std::size_t>;

// Where a region finds a value that is defined outside it.
struct Whereabouts {
  enum class Kind : std::uint8_t {
    Nowhere,     // It is only used where it is defined.
    Group,       // Computed once for the group.
    Recomputed,  // From ids and values of the group, at `cost`.
    Stored,      // In item storage, as a slot's `parts`.
  };

  Kind kind = Kind::Nowhere;
  unsigned cost = 0;
  llvm::SmallVector<Frame::Storage, 2> parts;
  Slot shared;  // How a value of the group comes out of a region or a branch.
};

class RegionEmitter {
 public:
  RegionEmitter(Simd& simd, const Subject& subject, Frame& frame)
      : simd_(simd),
        subject_(subject),
        frame_(frame),
        outliner_(simd, subject.kernel),
        items_(simd, subject, frame, outliner_),
        whereabouts_(subject.kernel.types.size()),
        use_counts_(whereabouts_.size()) {
    for (const ir::Instruction& instruction : subject.kernel.body.instructions) {
      for_each_use(instruction, [&](ir::Value used) { ++use_counts_[index_of(used)]; });
    }
  }

  void emit_kernel() {
    for_each_group(simd_, subject_, frame_, [&] { emit_block(subject_.kernel.body, {}, nullptr); });
    simd_.CreateRetVoid();
    outliner_.extract_pieces();
  }

 private:
  using Kind = Whereabouts::Kind;
  using Region = std::vector<const ir::Instruction*>;

  Whereabouts& where(ir::Value value) { return whereabouts_[index_of(value)]; }

  // A BreakIf in `block` gives `loop_results` and goes to `loop_exit`.
  void emit_block(const ir::Block& block, ValueSpan loop_results, llvm::BasicBlock* loop_exit) {
    std::vector<Outliner::Step> steps;
    for (Outliner::Step rest{block.instructions}; !rest.empty();
         rest = rest.subspan(steps.back().size())) {
      const auto end = std::ranges::find_if(rest, ends_region);
      steps.emplace_back(rest.begin(), end == rest.end() ? end : end + 1);
    }
    outliner_.emit_in_pieces(
        steps, [&](std::size_t step) { emit_step(steps[step], loop_results, loop_exit); });
  }

  static bool ends_region(const ir::Instruction& instruction) {
    return instruction.op == ir::Op::BreakIf || contains(instruction, ir::Op::Barrier);
  }

  // A region, and what ends it.
  void emit_step(Outliner::Step step, ValueSpan loop_results, llvm::BasicBlock* loop_exit) {
    // What is taken out stays live throughout, and a long kernel has too much of it.
    const bool keeps_all = outliner_.is_cutting() && !subject_.has_barriers;
    Region region;
    for (const ir::Instruction& instruction : step) {
      if (!ends_region(instruction) && (keeps_all || !take_out_of_region(instruction))) {
        region.push_back(&instruction);
      }
    }
    emit_region(region);

    const ir::Instruction& last = step.back();
    if (!ends_region(last) || last.op == ir::Op::Barrier) return;
    if (last.op == ir::Op::BreakIf) {
      simd_.leave_if(items_[last.operands[0]].first, loop_exit,
                     [&] { pass(ValueSpan{last.operands}.subspan(1), loop_results); });
    } else if (last.op == ir::Op::Loop) {
      emit_loop(last);
    } else {
      emit_branch(last);
    }
  }

  void emit_branch(const ir::Instruction& branch) {
    make_room(branch.results);
    items_.branch(branch, [&](const ir::Block& arm) {
      emit_block(arm, {}, nullptr);
      pass(arm.yields, branch.results);
    });
    publish(branch.results);
  }

  void emit_loop(const ir::Instruction& loop) {
    const ir::Block& body = loop.blocks.front();
    make_room(loop.results);
    make_room(body.parameters);
    pass(loop.operands, body.parameters);
    llvm::BasicBlock* const top = simd_.new_block();
    llvm::BasicBlock* const after = simd_.new_block();
    simd_.jump_into(top);
    publish(body.parameters);
    emit_block(body, loop.results, after);
    pass(body.yields, body.parameters);
    simd_.CreateBr(top);
    simd_.SetInsertPoint(after);
    publish(loop.results);
  }

  // Whether the instruction is now computed once for the group, or is left to be recomputed.
  bool take_out_of_region(const ir::Instruction& instruction) {
    constexpr unsigned kMostRecomputing = 24;
    constexpr unsigned kDivisionCost = 10;
    if (!is_pure(instruction.op)) return false;
    unsigned cost = is_division(instruction.op) ? kDivisionCost : 1;
    bool only_group_values = true;
    for (const ir::Value operand : instruction.operands) {
      const Whereabouts& source = where(operand);
      if (source.kind != Kind::Group && source.kind != Kind::Recomputed) return false;
      only_group_values &= source.kind == Kind::Group;
      cost += source.cost;
    }

    const ir::Value result = instruction.result();
    if (subject_.variation.is_uniform(result)) {
      if (!only_group_values) return false;
      items_.emit(instruction, nullptr);
      where(result).kind = Kind::Group;
      return true;
    }
    const bool is_slow = instruction.op == ir::Op::Builtin || instruction.op == ir::Op::FloatDiv;
    if (is_slow || cost > kMostRecomputing) return false;
    where(result) = {.kind = Kind::Recomputed, .cost = cost};
    return true;
  }

  void emit_region(const Region& region) {
    if (region.empty()) return;
    std::vector<ir::Value> inputs;
    llvm::DenseMap<std::size_t, unsigned> uses_inside;
    for (const ir::Instruction* instruction : region) {
      for_each_use(*instruction, [&](ir::Value used) {
        if (uses_inside[index_of(used)]++ == 0 && where(used).kind != Kind::Nowhere) {
          inputs.push_back(used);
        }
      });
    }
    std::vector<ir::Value> outputs;
    for (const ir::Instruction* instruction : region) {
      std::ranges::copy_if(
          instruction->results, std::back_inserter(outputs), [&](ir::Value result) {
            return uses_inside.lookup(index_of(result)) < use_counts_[index_of(result)];
          });
    }

    make_room(outputs);
    for_each_vector(simd_, subject_, frame_, [&](Mask mask) {
      fetch(inputs);
      items_.emit(llvm::ArrayRef(region), mask);
      for (const ir::Value output : outputs) slot_of(output).store(simd_, items_[output]);
    });
    publish(outputs);
  }

  // Hands values to a loop's parameters, or to the results of a branch or loop.
  void pass(ValueSpan sources, ValueSpan destinations) {
    const auto hand_over = [&](Kind kind) {
      for (std::size_t i = 0; i < sources.size(); ++i) {
        if (where(destinations[i]).kind != kind) continue;
        slot_of(destinations[i]).store(simd_, items_.passed_to(destinations[i], sources[i]));
      }
    };
    hand_over(Kind::Group);
    if (std::ranges::any_of(destinations,
                            [&](ir::Value v) { return where(v).kind == Kind::Stored; })) {
      for_each_vector(simd_, subject_, frame_, [&](Mask /*mask*/) {
        fetch(sources);
        hand_over(Kind::Stored);
      });
    }
  }

  void make_room(ValueSpan values) {
    for (const ir::Value value : values) {
      const bool is_shared = subject_.variation.is_uniform(value);
      where(value).kind = is_shared ? Kind::Group : Kind::Stored;
      if (is_shared)
        where(value).shared = Slot::on_stack(simd_, subject_.kernel.type_of(value), {});
    }
  }

  // Makes the values of the group among these usable from here on.
  void publish(ValueSpan values) {
    for (const ir::Value value : values) {
      if (where(value).kind == Kind::Group) items_[value] = where(value).shared.load(simd_);
    }
  }

  // The current vector's slot, which is reserved when it is first asked for.
  Slot slot_of(ir::Value value) {
    Whereabouts& place = where(value);
    if (place.kind == Kind::Group) return place.shared;
    std::size_t part = 0;
    return Slot::make(
        simd_, subject_.kernel.type_of(value), items_.step_of(value), [&](llvm::Type* type) {
          if (part == place.parts.size()) {
            const std::uint64_t size = simd_.module().getDataLayout().getTypeAllocSize(type);
            place.parts.push_back(frame_.reserve(size, std::min<std::uint64_t>(size, 64)));
          }
          return frame_.address(place.parts[part++]);
        });
  }

  // Makes these values usable for the current vector.
  void fetch(ValueSpan values) {
    ValueSet fetched;
    for (const ir::Value value : values) fetch(value, fetched);
  }

  void fetch(ir::Value value, ValueSet& fetched) {
    if (!fetched.insert(index_of(value)).second) return;
    if (where(value).kind == Kind::Stored) {
      items_[value] = slot_of(value).load(simd_);
    } else if (where(value).kind == Kind::Recomputed) {
      const ir::Instruction& definition = *subject_.definitions[value];
      for (const ir::Value operand : definition.operands) fetch(operand, fetched);
      items_.emit(definition, nullptr);
    }
  }

  Simd& simd_;
  const Subject& subject_;
  Frame& frame_;
  Outliner outliner_;
  ItemEmitter items_;
  std::vector<Whereabouts> whereabouts_;
  std::vector<unsigned> use_counts_;
};

}  // namespace

void emit_regions(Simd& simd, const Subject& subject, Frame& frame) {
  RegionEmitter{simd, subject, frame}.emit_kernel();
}

}  // namespace gantry::cpu
