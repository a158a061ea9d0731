#include "gantry/ir/passes/merge_accesses.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <utility>

#include "gantry/ir/analysis/addresses.hpp"
#include "gantry/ir/builder.hpp"
#include "gantry/ir/walk.hpp"

namespace gantry::ir {
namespace {

constexpr std::int64_t kLongestRun = 16;
// An access moves past at most so many others that it must be checked against.
constexpr std::size_t kMaxHazards = 512;

// One scalar of an access.
struct Moved {
  std::int64_t offset;
  std::size_t position;  // Of its instruction in the block.
  Value value;
};

// Accesses with one base that may all move to where the first of them was met.
struct Cluster {
  std::size_t first_hazard = 0;
  std::vector<std::size_t> positions;
};

// Scalars in a row, lowest first. Loaded ones may repeat.
struct Run {
  std::vector<Moved> scalars;
  unsigned alignment;
};

// Merges either loads or stores: if both moved at once, two could cross unchecked.
class Merger {
 public:
  Merger(Function& kernel, Op op, Merging merging, std::uint32_t facts)
      : kernel_(kernel),
        op_(op),
        merging_(merging),
        addresses_(kernel, facts),
        stand_ins_(kernel.types.size()) {}

  bool run() {
    visit(kernel_.body);
    for (Instruction& instruction : kernel_.body.instructions) {
      for_each_use(instruction, [&](Value& value) {
        if (index_of(value) < stand_ins_.size())
          value = stand_ins_[index_of(value)].value_or(value);
      });
    }
    return has_merged_;
  }

 private:
  // For each position that is rewritten, the runs that take its place.
  using Plan = std::map<std::size_t, std::vector<Run>>;

  static bool is_plain_access(const Instruction& instruction) {
    return (instruction.op == Op::Load || instruction.op == Op::Store) && !instruction.is_volatile;
  }

  // Whether the accesses being merged may pass this instruction whatever their addresses.
  bool is_harmless(const Instruction& instruction) const {
    return is_pure(instruction.op) ||
           (op_ == Op::Load && instruction.op == Op::Load && !instruction.is_volatile);
  }

  // Returns whether all of the block is harmless.
  bool visit(Block& block) {
    std::vector<bool> harmless;
    for (Instruction& instruction : block.instructions) {
      bool is_free = !instruction.blocks.empty() || is_harmless(instruction);
      for (Block& nested : instruction.blocks) is_free &= visit(nested);
      harmless.push_back(is_free);
      if (instruction.op != op_) continue;
      instruction.immediate =
          std::max<std::uint64_t>(instruction.immediate, address_of(instruction).alignment());
    }
    Plan plan;
    for (const Cluster& cluster : find_clusters(block, harmless)) plan_runs(block, cluster, plan);
    if (!plan.empty()) rewrite(block, plan);
    return std::ranges::count(harmless, false) == 0;
  }

  Address address_of(const Instruction& access) const {
    return addresses_.of(access.operands.front());
  }
  Type scalar_of(const Instruction& access) const {
    return kernel_.type_of(moved_values(access).front());
  }

  bool is_candidate(const Instruction& instruction) const {
    return instruction.op == op_ && !instruction.is_volatile &&
           !is_pointer(scalar_of(instruction)) &&
           kernel_.type_of(instruction.operands.front()) != Type::PrivatePointer;
  }

  // Loads are met from the top and stores from the bottom.
  std::vector<Cluster> find_clusters(const Block& block, const std::vector<bool>& harmless) const {
    std::vector<Cluster> clusters;
    // By base, scalar size, and offset modulo that size.
    std::map<std::tuple<std::uint32_t, unsigned, unsigned>, std::size_t> open;
    std::vector<const Instruction*> hazards;
    const auto can_join = [&](const Instruction& access, const Cluster& cluster) {
      const auto passed = std::span(hazards).subspan(cluster.first_hazard);
      return passed.size() <= kMaxHazards &&
             std::ranges::none_of(passed, [&](const Instruction* hazard) {
               return addresses_.may_overlap(access, *hazard);
             });
    };

    const std::size_t count = block.instructions.size();
    for (std::size_t step = 0; step < count; ++step) {
      const std::size_t position = op_ == Op::Load ? step : count - 1 - step;
      const Instruction& instruction = block.instructions[position];
      if (is_candidate(instruction)) {
        const Address address = address_of(instruction);
        const unsigned size = byte_size(scalar_of(instruction));
        const auto [entry, is_new] =
            open.try_emplace({address.base, size, address.offset & (size - 1)});
        if (is_new || !can_join(instruction, clusters[entry->second])) {
          entry->second = clusters.size();
          clusters.push_back({.first_hazard = hazards.size()});
        }
        clusters[entry->second].positions.push_back(position);
      }
      if (harmless[position]) continue;
      if (is_plain_access(instruction)) {
        hazards.push_back(&instruction);
      } else {
        open.clear();
      }
    }
    return clusters;
  }

  void plan_runs(const Block& block, const Cluster& cluster, Plan& plan) const {
    if (cluster.positions.size() < 2) return;
    const Instruction* best_aligned = &block.instructions[cluster.positions.front()];
    const std::int64_t size = byte_size(scalar_of(*best_aligned));
    std::vector<Moved> scalars;
    for (const std::size_t position : cluster.positions) {
      const Instruction& access = block.instructions[position];
      if (access.immediate > best_aligned->immediate) best_aligned = &access;
      for (std::int64_t offset = address_of(access).offset; const Value v : moved_values(access)) {
        scalars.push_back({std::exchange(offset, offset + size), position, v});
      }
      plan.try_emplace(position);
    }
    std::ranges::stable_sort(scalars, {}, &Moved::offset);

    for (auto next = scalars.begin(); next != scalars.end();) {
      const std::int64_t start = next->offset;
      const std::int64_t distance = start - address_of(*best_aligned).offset;
      Run run{.alignment = alignment_of(best_aligned->immediate | distance)};
      const std::int64_t longest =
          merging_ == Merging::Aligned ? run.alignment : kLongestRun * size;
      do {
        run.scalars.push_back(*next++);
      } while (next != scalars.end() && next->offset <= run.scalars.back().offset + size &&
               next->offset < start + longest);
      const auto [top, bottom] = std::ranges::minmax(run.scalars, {}, &Moved::position);
      plan[op_ == Op::Load ? top.position : bottom.position].push_back(std::move(run));
    }
  }

  void rewrite(Block& block, const Plan& plan) {
    has_merged_ = true;
    Builder builder(kernel_, block);
    for (std::size_t position = 0;
         Instruction & instruction : std::exchange(block.instructions, {})) {
      const auto runs = plan.find(position++);
      if (runs == plan.end()) {
        block.instructions.push_back(std::move(instruction));
        continue;
      }
      builder.set_location(instruction.location);
      for (const Run& run : runs->second) emit(builder, instruction, run);
    }
  }

  // Scalars of several types travel as integers.
  Type common_type(const Run& run) const {
    const Type first = kernel_.type_of(run.scalars.front().value);
    const bool is_common = std::ranges::all_of(
        run.scalars, [&](const Moved& scalar) { return kernel_.type_of(scalar.value) == first; });
    return is_common ? first : integer_type(bit_width(first));
  }

  // `replaced` is one of the run's accesses, whose address leads to the run's.
  void emit(Builder& builder, const Instruction& replaced, const Run& run) {
    const std::int64_t start = run.scalars.front().offset;
    const Value distance = builder.constant(Type::I64, start - address_of(replaced).offset);
    Instruction access{.op = op_,
                       .operands = {builder.offset(replaced.operands.front(), distance)},
                       .immediate = run.alignment};
    const Type type = common_type(run);
    if (op_ == Op::Store) {
      for (const Moved& scalar : run.scalars) {
        access.operands.push_back(builder.reinterpret(scalar.value, type));
      }
      builder.append(std::move(access));
      return;
    }
    const auto index_in_run = [&](const Moved& s) { return (s.offset - start) / byte_size(type); };
    const std::vector<Type> types(index_in_run(run.scalars.back()) + 1, type);
    const std::vector<Value> loaded = builder.append(std::move(access), types).results;
    for (const Moved& scalar : run.scalars) {
      stand_ins_[index_of(scalar.value)] =
          builder.reinterpret(loaded[index_in_run(scalar)], kernel_.type_of(scalar.value));
    }
  }

  Function& kernel_;
  Op op_;
  Merging merging_;
  Addresses addresses_;
  std::vector<std::optional<Value>> stand_ins_;  // For the results of loads that are gone.
  bool has_merged_ = false;
};

}  // namespace

bool merge_accesses(Function& kernel, Merging merging, std::uint32_t facts) {
  if (merging == Merging::None) return false;
  const bool merged_loads = Merger(kernel, Op::Load, merging, facts).run();
  const bool merged_stores = Merger(kernel, Op::Store, merging, facts).run();
  return merged_loads || merged_stores;
}

}  // namespace gantry::ir
