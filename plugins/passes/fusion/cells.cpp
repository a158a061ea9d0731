#include "fusion/cells.hpp"

#include <ranges>

namespace gantry::fusion {
namespace {

using ir::Op;

constexpr Wide kLargestTile = 256;

ir::Value emit_symbol(ir::Builder& builder, Symbol symbol) {
  switch (symbol.kind) {
    case Symbol::Kind::GlobalId: return builder.launch_query(Op::GlobalId, symbol.index);
    case Symbol::Kind::LocalId: return builder.launch_query(Op::LocalId, symbol.index);
    case Symbol::Kind::GroupId: return builder.launch_query(Op::GroupId, symbol.index);
    default: return static_cast<ir::Value>(symbol.index);
  }
}

ir::Value emit_number(ir::Builder& builder, Wide number, ir::Type type) {
  return builder.constant(type, static_cast<std::uint64_t>(number));
}

// Divides at run time what cannot be divided by its terms. A negative sum gives a quotient that is
// negative, or else larger than any valid offset would give.
Division emit_division(ir::Builder& builder, const Sum& sum, Wide divisor, const Guards& guards,
                       ir::Type type) {
  if (const auto division = divide_by_terms(sum, divisor, guards)) return *division;
  Sum multiples = sum.part([&](const Term& term) { return term.coefficient % divisor == 0; });
  multiples = multiples + floor_divide(guards.range_of(sum - multiples).low, divisor) * divisor;
  if (!signed_range(type).contains(guards.range_of(sum - multiples))) multiples = {};

  const Sum rest = sum - multiples;
  const Wide factor = rest.common_factor(divisor);
  const Sum reduced = rest.divided(factor);
  const Wide radix = divisor / factor;
  const ir::Value dividend = emit(builder, reduced, type);
  const auto digit = [&](Op op, Wide highest) {
    const ir::Value value = builder.binary(op, dividend, emit_number(builder, radix, type));
    return Sum::of(Symbol::of(value), {0, highest});
  };
  const Interval range = guards.range_of(reduced);
  const bool fits = Interval{0, signed_range(type).high}.contains(range);
  return {multiples.divided(divisor) +
              digit(Op::UnsignedDiv, fits ? range.high / radix : signed_range(type).high),
          digit(Op::UnsignedRem, radix - 1) * factor + (rest.constant - reduced.constant * factor)};
}

}  // namespace

ir::Value emit(ir::Builder& builder, const Sum& sum, ir::Type type) {
  Wide reach = magnitude(sum.constant);
  for (const auto& [symbol, coefficient, range] : sum.terms) {
    reach += magnitude(coefficient) * std::max(magnitude(range.low), magnitude(range.high));
  }
  const bool cannot_wrap = reach <= signed_range(type).high;
  ir::Value total = emit_number(builder, 0, type);
  for (const Term& term : sum.terms) {
    const ir::Value value = builder.resize(emit_symbol(builder, term.symbol), type, true);
    const ir::Value product =
        builder.binary(Op::Mul, value, emit_number(builder, term.coefficient, type), cannot_wrap);
    total = builder.binary(Op::Add, total, product, cannot_wrap);
  }
  return builder.binary(Op::Add, total, emit_number(builder, sum.constant, type), cannot_wrap);
}

IdBox ids_of(const gantry_range& range) {
  const auto along = [&](std::uint32_t axis) {
    return ids_of({Symbol::Kind::GlobalId, axis}, range);
  };
  return {along(0), along(1), along(2)};
}

IdBox ids_making(std::span<const Access* const> accesses, const gantry_range& range) {
  IdBox box = ids_of(range);
  for (std::uint32_t axis = 0; axis < 3; ++axis) {
    std::optional<Interval> making;
    for (const Access* access : accesses) {
      const Interval ids = access->guards.range_of({Symbol::Kind::GlobalId, axis}, box[axis]);
      if (ids.count() != 0) making = making.value_or(ids) | ids;
    }
    box[axis] = making.value_or(box[axis]);
  }
  return box;
}

std::optional<Cells> Cells::holding(std::span<const Access* const> accesses, const IdBox& ids) {
  Cells cells;
  cells.ids_ = ids;
  std::optional<Interval> cell;
  for (const Access* access : accesses) {
    if (!access->offset || !access->is_plain) return std::nullopt;
    const Sum by_ids = access->offset->part(is_global_id);
    if (cell && by_ids != cells.start_) return std::nullopt;
    cells.start_ = by_ids;
    const Interval bytes =
        access->guards.range_of(*access->offset - by_ids) + Interval{0, access->size - 1};
    cell = cell.value_or(bytes) | bytes;
  }
  if (!cell || cell->count() == 0) return std::nullopt;
  cells.start_.constant = cells.origin_ = cell->low;
  cells.size_ = cell->count();

  for (std::uint32_t axis = 0; axis < 3; ++axis) {
    const Term* term = cells.start_.find({Symbol::Kind::GlobalId, axis});
    const Wide stride = term ? term->coefficient : 0;
    cells.origin_ += (ids[axis] * stride).low;
    if (ids[axis].count() > 1) cells.axes_.push_back({axis, stride});
  }
  std::ranges::sort(cells.axes_, {}, [](const Axis& axis) { return magnitude(axis.stride); });
  Wide reach = cells.size_;
  for (const auto& [axis, stride] : cells.axes_) {
    if (magnitude(stride) < reach) return std::nullopt;
    reach += magnitude(stride) * (ids[axis].count() - 1);
  }
  return cells;
}

bool Cells::are_tiled() const {
  const Wide tile = axes_.empty() ? size_ : magnitude(axes_.front().stride);
  return tile <= kLargestTile &&
         std::ranges::all_of(axes_, [&](const Axis& axis) { return axis.stride % tile == 0; });
}

std::uint32_t Cells::tile_size() const {
  return static_cast<std::uint32_t>(axes_.empty() ? size_ : magnitude(axes_.front().stride));
}

double Cells::count() const {
  return static_cast<double>(ids_[0].count() * ids_[1].count() * ids_[2].count());
}

std::optional<std::uint32_t> Cells::closest_axis() const {
  return axes_.empty() ? std::nullopt : std::optional(axes_.front().axis);
}

Interval Cells::bytes() const {
  Wide last = origin_;
  for (const auto& [axis, stride] : axes_) last += magnitude(stride) * (ids_[axis].count() - 1);
  return {origin_, last + size_ - 1};
}

Sum Cells::place_in_cell(const Access& access) const {
  return access.offset.value_or(Sum{}) - start_;
}

std::optional<std::uint32_t> Cells::place_in_tile(const Sum& offset) const {
  const Wide tile = tile_size();
  if (offset.common_factor(tile) != tile) return std::nullopt;
  const Wide place = offset.constant - origin_;
  return static_cast<std::uint32_t>(place - (floor_divide(place, tile) * tile));
}

Wide Cells::alignment_in_tile(const Sum& offset) const {
  const Sum start{.terms = {{.coefficient = offset.constant - origin_}}};
  return start.common_factor(offset.common_factor(tile_size()));
}

Cells::Location Cells::locate(ir::Builder& builder, const Sum& offset, const Guards& guards,
                              std::uint64_t memory_size) const {
  // Far enough from 2^31 that an offset before the origin cannot pass for one after it.
  const ir::Type type = memory_size <= (1U << 30) ? ir::Type::I32 : ir::Type::I64;
  const ir::Type id_type =
      std::ranges::all_of(ids_, [](Interval ids) { return ids.high <= INT32_MAX; }) ? type
                                                                                    : ir::Type::I64;
  Owner owner;
  for (std::uint32_t axis = 0; axis < 3; ++axis) {
    owner.ids[axis] = emit_number(builder, ids_[axis].low, ir::Type::I64);
  }
  // With one cell, the whole of memory is a row of tiles of which only the first has an owner.
  const std::vector<Axis> axes = axes_.empty() ? std::vector<Axis>{{0, size_}} : axes_;
  Sum rest = offset + -origin_;
  for (const auto& [axis, stride] : std::views::reverse(axes)) {
    const auto [index, remainder] = emit_division(builder, rest, magnitude(stride), guards, type);
    rest = remainder;
    const Interval ids = ids_[axis];
    const Interval valid{0, ids.count() - 1};
    if ((valid & guards.range_of(index)).count() == 0) return {};
    if (!valid.contains(guards.range_of(index))) {
      const ir::Value is_valid = builder.binary(Op::UnsignedLess, emit(builder, index, type),
                                                emit_number(builder, ids.count(), type));
      owner.exists = builder.binary(Op::And, owner.exists.value_or(is_valid), is_valid);
    }
    const Sum id = stride > 0 ? index + ids.low : index * -1 + ids.high;
    owner.ids[axis] = builder.resize(emit(builder, id, id_type), ir::Type::I64, true);
  }
  return {owner, rest};
}

}  // namespace gantry::fusion
