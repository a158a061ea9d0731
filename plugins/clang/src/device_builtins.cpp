#include <array>
#include <bit>
#include <utility>

#include "builtin_calls.hpp"

namespace gantry::frontend {
namespace {

using ir::AtomicOp;

constexpr unsigned kAxes = 3;
constexpr std::uint32_t kAllMemory = ir::kLocalMemory | ir::kGlobalMemory;

struct LaunchQuery {
  std::string_view name;
  Op op;
  std::uint64_t beyond_last_axis;
};

constexpr std::array<LaunchQuery, 7> kLaunchQueries = {{
    {"get_global_id", Op::GlobalId, 0},
    {"get_local_id", Op::LocalId, 0},
    {"get_group_id", Op::GroupId, 0},
    {"get_global_offset", Op::GlobalOffset, 0},
    {"get_global_size", Op::GlobalSize, 1},
    {"get_local_size", Op::LocalSize, 1},
    {"get_num_groups", Op::GroupCount, 1},
}};

struct AtomicFunction {
  std::string_view name;  // After "atomic_" or "atom_".
  AtomicOp for_signed;
  AtomicOp for_unsigned = for_signed;
};

constexpr std::array<AtomicFunction, 11> kAtomicFunctions = {{
    {"add", AtomicOp::Add},
    {"inc", AtomicOp::Add},
    {"sub", AtomicOp::Sub},
    {"dec", AtomicOp::Sub},
    {"and", AtomicOp::And},
    {"or", AtomicOp::Or},
    {"xor", AtomicOp::Xor},
    {"min", AtomicOp::SignedMin, AtomicOp::UnsignedMin},
    {"max", AtomicOp::SignedMax, AtomicOp::UnsignedMax},
    {"xchg", AtomicOp::Exchange},
    {"cmpxchg", AtomicOp::CompareExchange},
}};

Value query_axis(Emitter& emit, const LaunchQuery& query, const BuiltinArgument& axis) {
  if (axis.constant && *axis.constant < kAxes) return emit.launch_query(query.op, *axis.constant);
  Value result = emit.constant(Type::I64, query.beyond_last_axis);
  if (axis.constant) return result;
  for (unsigned candidate = 0; candidate < kAxes; ++candidate) {
    const Value matches = emit.binary(Op::Equal, axis[0], emit.constant_like(axis[0], candidate));
    result = emit.select(matches, emit.launch_query(query.op, candidate), result);
  }
  return result;
}

// CLK_LOCAL_MEM_FENCE and CLK_GLOBAL_MEM_FENCE have the values of ir::MemoryScope.
std::uint32_t memory_scopes(const BuiltinArgument& flags) {
  return flags.constant.value_or(kAllMemory) & kAllMemory;
}

std::optional<Values> lower_atomic(Emitter& emit, const BuiltinCall& call) {
  const std::string_view operation = call.name.substr(call.name.find('_') + 1);
  for (const AtomicFunction& function : kAtomicFunctions) {
    if (function.name != operation) continue;
    const Type word =
        operation == "add" ? call.result.type : ir::integer_type(bit_width(call.result.type));
    Values operands{call.arguments.front()[0]};
    for (const BuiltinArgument& argument : std::span{call.arguments}.subspan(1)) {
      operands.push_back(emit.bitcast(argument[0], word));
    }
    if (operands.size() == 1) operands.push_back(emit.constant(word, 1));
    const AtomicOp op = call.result.is_signed ? function.for_signed : function.for_unsigned;
    const Value old = emit.append({.op = Op::Atomic,
                                   .operands = std::move(operands),
                                   .index = static_cast<std::uint32_t>(op)},
                                  word);
    return Values{emit.bitcast(old, call.result.type)};
  }
  return std::nullopt;
}

// Where a vload or vstore function finds its data. Their last arguments are (offset, pointer).
struct VectorAccess {
  Shape shape;
  Value address;
  std::uint64_t alignment;
};

VectorAccess locate_vector(Emitter& emit, const BuiltinCall& call, unsigned width) {
  const BuiltinArgument& pointer = call.arguments.back();
  const BuiltinArgument& offset = call.arguments[call.arguments.size() - 2];
  const bool is_aligned = call.name.find("a_half") != std::string_view::npos;
  const Shape shape{pointer.pointee.type, pointer.pointee.is_signed, width};
  const unsigned scalar_size = byte_size(shape.type);
  const unsigned stride = scalar_size * (is_aligned ? std::bit_ceil(width) : width);
  return {shape, emit.element(pointer[0], offset[0], false, stride),
          is_aligned ? stride : scalar_size};
}

Values lower_vload(Emitter& emit, const BuiltinCall& call) {
  const VectorAccess access = locate_vector(emit, call, call.result.width);
  Values values = emit.load_vector(access.shape, access.address, access.alignment);
  for (Value& value : values) value = emit.cast(value, access.shape, call.result);
  return values;
}

void lower_vstore(Emitter& emit, const BuiltinCall& call) {
  const BuiltinArgument& data = call.arguments.front();
  const VectorAccess access = locate_vector(emit, call, data.shape.width);
  Values values = data.values;
  for (Value& value : values) {
    value = emit.cast(value, data.shape, access.shape, rounding_named_by(call.name));
  }
  emit.store_vector(access.address, values, access.alignment);
}

// The group shares out the elements, and wait_group_events is the barrier that ends the copy.
void lower_group_copy(Emitter& emit, const BuiltinCall& call) {
  const bool is_strided = call.name == "async_work_group_strided_copy";
  Shape shape = call.arguments.front().pointee;
  shape.width = std::bit_ceil(shape.width);
  const unsigned size = shape.width * byte_size(shape.type);

  Value position = emit.zero(Type::I64);
  Value group_size = emit.constant(Type::I64, 1);
  for (unsigned axis = 0; axis < kAxes; ++axis) {
    const Value before = emit.binary(Op::Mul, emit.launch_query(Op::LocalId, axis), group_size);
    position = emit.binary(Op::Add, position, before);
    group_size = emit.binary(Op::Mul, group_size, emit.launch_query(Op::LocalSize, axis));
  }
  emit.for_range(position, call.arguments[2][0], group_size, [&](Value index) {
    const auto address = [&](const BuiltinArgument& pointer) {
      const bool strides = is_strided && pointer.shape.type == Type::GlobalPointer;
      const Value element = strides ? emit.binary(Op::Mul, index, call.arguments[3][0]) : index;
      return emit.element(pointer[0], element, false, size);
    };
    const Values values = emit.load_vector(shape, address(call.arguments[1]), size);
    emit.store_vector(address(call.arguments[0]), values, size);
  });
}

}  // namespace

std::optional<Values> lower_device_builtin(Emitter& emit, const BuiltinCall& call) {
  const std::string_view name = call.name;
  for (const LaunchQuery& query : kLaunchQueries) {
    if (name == query.name) return Values{query_axis(emit, query, call.arguments.front())};
  }
  if (name == "get_work_dim") return Values{emit.launch_query(Op::WorkDimensions, 0)};
  if (name.starts_with("atomic_") || name.starts_with("atom_")) return lower_atomic(emit, call);
  if (name.starts_with("vload")) return lower_vload(emit, call);
  if (name.starts_with("async_work_group_")) {
    lower_group_copy(emit, call);
    return call.arguments.back().values;
  }

  if (name.starts_with("vstore")) {
    lower_vstore(emit, call);
  } else if (name == "barrier") {
    emit.barrier(memory_scopes(call.arguments.front()));
  } else if (name == "wait_group_events") {
    emit.barrier(kAllMemory);
  } else if (name == "mem_fence" || name == "read_mem_fence" || name == "write_mem_fence") {
    emit.append({.op = Op::Fence, .index = memory_scopes(call.arguments.front())});
  } else if (name != "prefetch") {  // Only a hint.
    return std::nullopt;
  }
  return Values{};
}

}  // namespace gantry::frontend
