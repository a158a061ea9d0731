#include <fmt/core.h>

#include "fusion/rewrites.hpp"

namespace gantry::fusion {
namespace {

// Beyond this, too many work-items would idle through one of the two steps.
constexpr double kMostGrowth = 4;
// Pairs of accesses are compared, so there must not be thousands.
constexpr std::size_t kMostPairs = 1 << 16;

std::optional<gantry_range> common_range(const Step& first, const Step& second) {
  const Step& leader = second.uses_groups ? second : first;
  const Step& other = second.uses_groups ? first : second;
  gantry_range range = leader.range;
  range.dimensions = std::max(range.dimensions, other.range.dimensions);
  double count = 1;
  for (std::uint32_t axis = 0; axis < 3; ++axis) {
    const Interval ids = ids_of(first.range)[axis] | ids_of(second.range)[axis];
    range.offset[axis] = static_cast<std::uint64_t>(ids.low);
    range.global[axis] = static_cast<std::uint64_t>(ids.count());
    count *= static_cast<double>(ids.count());
  }
  const bool has_grown = ids_of(range) != ids_of(leader.range);
  if ((leader.uses_groups && (has_grown || range.dimensions != leader.range.dimensions)) ||
      count > kMostGrowth * std::min(first.item_count(), second.item_count())) {
    return std::nullopt;
  }
  if (!leader.uses_groups) std::ranges::fill(range.local, 0);
  return range;
}

Interval bytes_of(const Access& access, const Step& step) {
  const Interval whole = step.arguments[access.parameter].region.bytes;
  if (!access.offset) return whole;
  return whole & (access.guards.range_of(*access.offset) + Interval{0, access.size - 1});
}

// Whether what one work-item touches in the region, in either step, no other work-item writes in
// the other step.
bool meets_only_itself(const Step& first, const Step& second, const Region& region) {
  const auto earlier = first.accesses_to(region);
  const auto later = second.accesses_to(region);
  if (earlier.size() * later.size() > kMostPairs) return false;
  for (const Access* a : earlier) {
    for (const Access* b : later) {
      if (!a->writes && !b->writes) continue;
      if ((bytes_of(*a, first) & bytes_of(*b, second)).count() == 0) continue;
      IdBox ids = ids_making({&a, 1}, first.range);
      const IdBox more = ids_making({&b, 1}, second.range);
      for (std::size_t axis = 0; axis < 3; ++axis) ids[axis] = ids[axis] | more[axis];
      if (!Cells::holding(std::array{a, b}, ids)) return false;
    }
  }
  return true;
}

// The work-item itself, if it is in the step's own range.
Owner self_within(ir::Builder& builder, const Step& step, const gantry_range& range) {
  Owner self;
  for (std::uint32_t axis = 0; axis < 3; ++axis) {
    self.ids[axis] = builder.launch_query(ir::Op::GlobalId, axis);
    const auto require = [&](ir::Value low, ir::Value high) {
      const ir::Value holds = builder.binary(ir::Op::SignedLessEqual, low, high);
      self.exists = builder.binary(ir::Op::And, self.exists.value_or(holds), holds);
    };
    const auto [low, high] = ids_of(step.range)[axis];
    const Interval all = ids_of(range)[axis];
    if (low > all.low) require(emit(builder, Sum::of(low), ir::Type::I64), self.ids[axis]);
    if (high < all.high) require(self.ids[axis], emit(builder, Sum::of(high), ir::Type::I64));
  }
  return self;
}

}  // namespace

std::vector<Region> shared_regions(const Step& first, const Step& second) {
  std::vector<Region> shared;
  for (const Argument& argument : first.arguments) {
    const Region& region = argument.region;
    const bool is_shared = (argument.access != 0 && second.writes(region)) ||
                           (argument.writes() && second.reads(region));
    if (is_shared && std::ranges::count(shared, region) == 0) shared.push_back(region);
  }
  return shared;
}

bool reads_through_cache(const Step& step, const Region& region) {
  return std::ranges::any_of(step.accesses_to(region), [&](const Access* access) {
    const ir::Parameter& parameter = step.kernel().parameters[access->parameter];
    return parameter.kind == GANTRY_PARAMETER_CONSTANT || parameter.opaque != GANTRY_OPAQUE_NONE;
  });
}

Refusal join(Schedule& schedule, Slot first_slot, Slot second_slot) {
  const Step& first = schedule[first_slot];
  const Step& second = schedule[second_slot];
  if (first.uses_groups && second.uses_groups) return "both use work-groups";
  const auto range = common_range(first, second);
  if (!range) return "their ranges differ";
  const std::vector<Region> shared = shared_regions(first, second);
  for (const Region& region : shared) {
    if (reads_through_cache(first, region) || reads_through_cache(second, region) ||
        !meets_only_itself(first, second, region)) {
      return fmt::format("a work-item may use another's part of {}", schedule.name_of(region));
    }
  }
  if (auto refusal = Splice::refusal_for(first, second)) return refusal;
  const auto slot = schedule.meeting_place(first_slot, second_slot);
  if (!slot) return "a step between them must stay there";

  Splice splice;
  const Splice::Part first_part = splice.add(first, shared);
  const Splice::Part second_part = splice.add(second, shared);
  Step joined = std::move(splice).finish(*range, [&](ir::Builder& builder) {
    const ir::Value tile = Splice::no_tile(builder);
    Splice::call(builder, first_part, tile, self_within(builder, first, *range));
    Splice::call(builder, second_part, tile, self_within(builder, second, *range));
  });
  schedule.replace_pair(first_slot, second_slot, *slot, std::move(joined));
  forward_stores(schedule, *slot, shared);
  return std::nullopt;
}

}  // namespace gantry::fusion
