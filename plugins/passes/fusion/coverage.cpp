#include "fusion/coverage.hpp"

#include <map>
#include <optional>
#include <utility>

namespace gantry::fusion {
namespace {

// Each stride, from the smallest, and how many times it is taken.
using Strides = std::vector<std::pair<Wide, Wide>>;

struct Pattern {
  Strides strides;
  Wide first_byte = 0;
  bool repeats = false;  // Several work-items write each byte.
};

// The bytes of a write, if its symbols run through their ranges independently of each other.
std::optional<Pattern> pattern_of(const Write& write, const gantry_range& range) {
  const auto is_enumerated = [](const Term& term) {
    return term.symbol.kind != Symbol::Kind::Value;
  };
  if (!std::ranges::all_of(write.offset.terms, is_enumerated)) return std::nullopt;
  for (const auto& [sum, bounds] : write.guards.all()) {
    if (sum.terms.size() > 1 || !is_enumerated(sum.terms.front())) return std::nullopt;
    if (write.guards.range_of(sum).count() == 0) return std::nullopt;
  }
  const auto is_free = [&](Symbol id) { return std::ranges::count(write.spent_ids, id) == 0; };
  const auto is_named = [&](Symbol id) { return write.offset.find(id) || write.guards.name(id); };
  for (const Symbol id : write.spent_ids) {
    if (is_named(id) || std::ranges::count(write.spent_ids, id) > 1) return std::nullopt;
  }

  Pattern pattern{.first_byte = write.guards.range_of(write.offset).low};
  for (std::uint32_t axis = 0; axis < 3; ++axis) {
    const auto is_used = [&](Symbol id) { return is_named(id) || !is_free(id); };
    const Symbol global{Symbol::Kind::GlobalId, axis};
    const std::vector<Symbol> parts{{Symbol::Kind::LocalId, axis}, {Symbol::Kind::GroupId, axis}};
    const bool is_split = std::ranges::any_of(parts, is_used);
    if (is_split && is_used(global)) return std::nullopt;
    for (const Symbol id : is_split ? parts : std::vector{global}) {
      const bool varies = write.guards.range_of(id, ids_of(id, range)).count() > 1;
      if (varies && is_free(id) && !write.offset.find(id)) pattern.repeats = true;
    }
  }
  for (const Term& term : write.offset.terms) {
    pattern.strides.emplace_back(magnitude(term.coefficient),
                                 write.guards.range_of(term.symbol, term.range).count());
  }
  std::ranges::sort(pattern.strides);
  return pattern;
}

// The unbroken runs among all the copies of `cell`.
ByteSet spread(ByteSet cell, const Strides& strides) {
  for (const auto& [stride, count] : strides) {
    ByteSet wider;
    for (const Interval run : cell.runs()) {
      if (count == 1 || run.count() >= stride)
        wider.add({run.low, run.high + stride * (count - 1)});
    }
    cell = std::move(wider);
  }
  return cell;
}

}  // namespace

void ByteSet::add(Interval bytes) {
  const auto first = std::ranges::lower_bound(runs_, bytes.low - 1, {}, &Interval::high);
  auto last = first;
  for (; last != runs_.end() && last->low <= bytes.high + 1; ++last) bytes = bytes | *last;
  runs_.insert(runs_.erase(first, last), bytes);
}

void ByteSet::add(const ByteSet& other) {
  for (const Interval run : other.runs_) add(run);
}

bool ByteSet::contains(Interval bytes) const {
  const auto run = std::ranges::lower_bound(runs_, bytes.high, {}, &Interval::high);
  return run != runs_.end() && run->contains(bytes);
}

Wide ByteSet::count() const {
  Wide total = 0;
  for (const Interval run : runs_) total += run.count();
  return total;
}

Coverage find_coverage(const Footprint& footprint, std::uint32_t parameter,
                       const gantry_range& range) {
  Coverage coverage;
  std::map<Strides, ByteSet> cells;
  auto stores_left = std::ranges::count_if(footprint.accesses, [&](const Access& access) {
    return access.parameter == parameter && access.writes;
  });
  Wide written = 0;
  bool repeats = false;
  for (const Write& write : footprint.writes) {
    const auto pattern = write.parameter == parameter ? pattern_of(write, range) : std::nullopt;
    if (!pattern) continue;
    cells[pattern->strides].add({pattern->first_byte, pattern->first_byte + write.size - 1});
    Wide volume = write.size;
    for (const auto& [stride, count] : pattern->strides) volume *= count;
    written += volume;
    repeats = repeats || pattern->repeats;
    stores_left -= std::ssize(write.stores);
    coverage.basis |= write.basis;
  }
  for (const auto& [strides, cell] : cells) coverage.bytes.add(spread(cell, strides));
  coverage.is_fixed = stores_left == 0;
  coverage.is_once = coverage.is_fixed && !repeats && written == coverage.bytes.count();
  return coverage;
}

}  // namespace gantry::fusion
