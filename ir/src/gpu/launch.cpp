// A launch may be split into several dispatches and padded to whole groups. The kernel must not see
// either, so its ids and sizes are computed from the hardware's ids and from slots.
#include <utility>

#include "gpu/passes.hpp"

namespace gantry::ir {
namespace {

class LaunchQueries {
 public:
  LaunchQueries(Builder& builder, GpuKernel& kernel, std::uint32_t facts)
      : builder_(builder),
        kernel_(kernel),
        is_small_((facts & GANTRY_FACT_SMALL_IDS) != 0),
        has_offset_((facts & GANTRY_FACT_ZERO_OFFSET) == 0),
        type_(is_small_ ? Type::I32 : Type::I64) {}

  // An I32 if ids are small, or else an I64.
  Value answer(Op op, unsigned axis) {
    const std::uint32_t known_size = kernel_.local_size[axis];
    switch (op) {
      case Op::GlobalId: return global_id(axis);
      case Op::LocalId: return known_size == 1 ? number(0) : hardware(op, axis);
      case Op::GroupId: return group_id(axis);
      case Op::GlobalSize: return slot(Slot::Source::GlobalSize, axis);
      case Op::LocalSize: return known_size != 0 ? number(known_size) : hardware(op, axis);
      case Op::GroupCount: return slot(Slot::Source::GroupCount, axis);
      case Op::GlobalOffset:
        return has_offset_ ? slot(Slot::Source::GlobalOffset, axis) : number(0);
      default: return slot(Slot::Source::WorkDimensions, 0);
    }
  }

 private:
  Value global_id(unsigned axis) {
    const Value group = group_id(axis);
    const Value first = builder_.binary(Op::Mul, group, answer(Op::LocalSize, axis), is_small_);
    const Value id = add(first, answer(Op::LocalId, axis));
    return has_offset_ ? add(id, answer(Op::GlobalOffset, axis)) : id;
  }

  Value group_id(unsigned axis) {
    const Value id = hardware(Op::GroupId, axis);
    const bool is_never_split = is_small_ && kernel_.interface.max_groups[axis] >= INT32_MAX;
    return is_never_split ? id : add(id, slot(Slot::Source::FirstGroup, axis));
  }

  Value hardware(Op op, unsigned axis) {
    return builder_.resize(builder_.launch_query(op, axis), type_, false);
  }
  Value slot(Slot::Source source, unsigned axis) {
    return read_slot(builder_, kernel_.interface, {.source = source, .type = type_, .index = axis});
  }
  Value number(std::uint64_t bits) { return builder_.constant(type_, bits); }
  Value add(Value left, Value right) { return builder_.binary(Op::Add, left, right, is_small_); }

  Builder& builder_;
  GpuKernel& kernel_;
  bool is_small_;
  bool has_offset_;
  Type type_;
};

}  // namespace

void guard_ragged_groups(GpuKernel& kernel) {
  Function& function = kernel.module.functions.front();
  Block work = std::exchange(function.body, {});
  Builder builder(function, function.body);
  builder.set_location(function.location);

  Value is_inside = builder.boolean(true);
  for (unsigned axis = 0; axis < 3; ++axis) {
    const bool guards_itself = axis == 0 && kernel.interface.row_length > 1;
    if (guards_itself || kernel.local_size[axis] == 1) continue;
    const Value id = builder.launch_query(Op::GlobalId, axis);
    const Value position =
        builder.binary(Op::Sub, id, builder.launch_query(Op::GlobalOffset, axis));
    const Value size = builder.launch_query(Op::GlobalSize, axis);
    is_inside =
        builder.binary(Op::And, is_inside, builder.binary(Op::UnsignedLess, position, size));
  }
  Instruction guard{.op = Op::If, .operands = {is_inside}};
  guard.blocks.push_back(std::move(work));
  guard.blocks.emplace_back();
  builder.append(std::move(guard));
}

void lower_launch_queries(GpuKernel& kernel, std::uint32_t facts) {
  const auto expand = [&](Builder& builder, const Instruction& query) -> Expansion {
    if (query.op < Op::GlobalId || query.op > Op::WorkDimensions) return std::nullopt;
    const Value answer = LaunchQueries(builder, kernel, facts).answer(query.op, query.index);
    return std::vector{builder.resize(answer, builder.type_of(query.result()), false)};
  };
  expand_instructions(kernel.module.functions.front(), expand);
}

}  // namespace gantry::ir
