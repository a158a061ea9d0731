#include "fusion/footprint.hpp"

#include <array>
#include <iterator>
#include <utility>

#include "fusion/cost.hpp"
#include "gantry/ir/analysis/roots.hpp"

namespace gantry::fusion {
namespace {

using ir::Op;
using Writes = std::vector<Write>;

bool is_same_write(const Write& a, const Write& b) {
  return a.parameter == b.parameter && a.offset == b.offset && a.size == b.size &&
         a.spent_ids == b.spent_ids && a.guards.imply(b.guards) && b.guards.imply(a.guards);
}

// Takes out of `second` those that `first` has too, and returns them, taken out of `first` as well.
Writes take_common(Writes& first, Writes& second) {
  Writes common;
  std::erase_if(first, [&](const Write& write) {
    const auto twin = std::ranges::find_if(
        second, [&](const Write& other) { return is_same_write(write, other); });
    if (twin == second.end()) return false;
    Write& both = common.emplace_back(write);
    both.stores.insert(both.stores.end(), twin->stores.begin(), twin->stores.end());
    both.basis |= twin->basis;
    second.erase(twin);
    return true;
  });
  return common;
}

// Restates a write in a loop's body as what all of the trips write.
bool count_trips(Write& write, const Counter& counter) {
  const Symbol symbol = Symbol::of(counter.value);
  const Term* term = write.offset.find(symbol);
  if (term == nullptr || write.guards.name(symbol) || !counter.end.is_constant() ||
      !counter.step.is_constant() || counter.first.terms.size() > 1) {
    return false;
  }
  Wide spacing = counter.step.constant;
  for (const Term& id : counter.first.terms) {
    if (!id.symbol.is_id() || id.coefficient * id.range.count() != spacing) return false;
    spacing = id.coefficient;
    write.spent_ids.push_back(id.symbol);
  }
  const Wide first = counter.first.range().low;
  const Sum trip = Sum::of({Symbol::Kind::Trip, symbol.index},
                           {0, ceil_divide(counter.end.constant - first, spacing) - 1});
  write.offset =
      write.offset - Sum{.terms = {*term}} + (trip * spacing + first) * term->coefficient;
  return true;
}

class FootprintFinder {
 public:
  FootprintFinder(const ir::Function& kernel, const Indices& indices,
                  std::span<const std::uint64_t> starts)
      : kernel_(kernel), indices_(indices), roots_(kernel), starts_(starts) {}

  Footprint find() && {
    footprint_.writes = walk(kernel_.body, {});
    return std::move(footprint_);
  }

 private:
  struct Place {
    Guards guards;
    double count = 1;
    bool is_counted = true;
    bool is_in_loop = false;
  };

  // Returns what a work-item that enters the block writes. In a loop's block, that is on a trip
  // which does not leave, and only what follows the last exit.
  Writes walk(const ir::Block& block, Place place) {
    Writes writes;
    for (const ir::Instruction& instruction : block.instructions) {
      footprint_.cost += place.count * cost_of(instruction);
      Writes more;
      if (ir::is_memory_access(instruction.op)) more = record(instruction, place);
      if (instruction.op == Op::If) more = walk_if(instruction, place);
      if (instruction.op == Op::Switch) more = walk_switch(instruction, place);
      if (instruction.op == Op::Loop) more = walk_loop(instruction, place);
      if (instruction.op == Op::BreakIf) {
        place.guards.add(indices_.outcome_of(instruction.operands[0], false).guards);
        writes.clear();
      }
      std::ranges::move(more, std::back_inserter(writes));
    }
    return writes;
  }

  Writes record(const ir::Instruction& instruction, const Place& place) {
    const std::size_t position = access_count_++;
    const ir::Value pointer = instruction.operands[0];
    const auto root = roots_.of(pointer);
    if (!root || root->kind != ir::Root::Kind::Parameter ||
        kernel_.type_of(pointer) == ir::Type::LocalPointer) {
      return {};
    }
    const auto values = ir::moved_values(instruction);
    const ir::Type scalar = kernel_.type_of(values.front());
    Access access{.position = position,
                  .parameter = root->index,
                  .reads = instruction.op != Op::Store,
                  .writes = instruction.op != Op::Load,
                  .is_plain = instruction.op != Op::Atomic && !instruction.is_volatile,
                  .is_in_loop = place.is_in_loop,
                  .scalar = scalar,
                  .size = static_cast<std::uint32_t>(values.size() * ir::byte_size(scalar)),
                  .count = place.is_counted ? std::optional(place.count) : std::nullopt};
    if (const auto& offset = indices_.offset_of(pointer)) {
      access.offset = *offset + starts_[root->index];
    }
    access.guards = place.guards.about(access.offset.value_or(Sum{}));
    footprint_.accesses.push_back(access);
    if (instruction.op != Op::Store || !access.offset) return {};
    return {{.parameter = access.parameter,
             .offset = *access.offset,
             .size = access.size,
             .stores = {position},
             .basis = access.offset->basis}};
  }

  Writes walk_if(const ir::Instruction& branch, const Place& place) {
    const bool has_else = !branch.blocks[1].instructions.empty();
    std::array<Outcome, 2> outcomes;
    std::array<Writes, 2> arms;
    for (std::size_t arm = 0; arm < 2; ++arm) {
      outcomes[arm] = indices_.outcome_of(branch.operands[0], arm == 0);
      Place inside = place;
      inside.guards.add(outcomes[arm].guards);
      if (has_else) inside.count /= 2;
      arms[arm] = walk(branch.blocks[arm], inside);
    }
    Writes writes = take_common(arms[0], arms[1]);
    for (std::size_t arm = 0; arm < 2; ++arm) {
      if (!outcomes[arm].is_exact) continue;
      for (Write& write : arms[arm]) {
        write.guards.add(outcomes[arm].guards);
        write.basis |= outcomes[arm].basis;
        writes.push_back(std::move(write));
      }
    }
    return writes;
  }

  Writes walk_switch(const ir::Instruction& branch, Place place) {
    place.count /= static_cast<double>(branch.blocks.size());
    Writes common = walk(branch.blocks.front(), place);
    for (const ir::Block& block : std::span(branch.blocks).subspan(1)) {
      Writes arm = walk(block, place);
      common = take_common(common, arm);
    }
    return common;
  }

  Writes walk_loop(const ir::Instruction& loop, Place place) {
    const Counter* counter = indices_.counter_of(loop);
    place.count *= counter ? static_cast<double>(counter->most_trips) : kGuessedTrips;
    place.is_counted = place.is_counted && counter != nullptr;
    place.is_in_loop = true;
    Writes writes = walk(loop.blocks.front(), place);
    if (counter == nullptr || ir::exits_of(loop).size() != 1) return {};
    Writes counted;
    for (Write& write : writes) {
      if (count_trips(write, *counter)) counted.push_back(std::move(write));
    }
    return counted;
  }

  const ir::Function& kernel_;
  const Indices& indices_;
  const ir::Roots roots_;
  std::span<const std::uint64_t> starts_;
  std::size_t access_count_ = 0;
  Footprint footprint_;
};

}  // namespace

Footprint find_footprint(const ir::Function& kernel, const Indices& indices,
                         std::span<const std::uint64_t> starts) {
  return FootprintFinder(kernel, indices, starts).find();
}

}  // namespace gantry::fusion
