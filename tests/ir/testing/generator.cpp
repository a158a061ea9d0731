#include "gantry/ir/testing/generator.hpp"

#include <optional>
#include <string>

#include "gantry/ir/builder.hpp"
#include "private_code.hpp"

namespace gantry::ir::testing {
namespace {

enum ParameterIndex : std::uint8_t { kOutput, kInput, kCounters, kLimit, kScratch };

constexpr std::uint32_t kOutputPlanes = 6;     // Each has eight bytes for every work-item.
constexpr std::uint32_t kInputElements = 128;  // Of any type; the int argument is at most this.
constexpr std::uint32_t kSharedAtomics = 9;    // The first so many of AtomicOp ignore order.
constexpr std::uint32_t kLargestGroup = 40;

// Adds statements on the launch's memory. A work-item writes only its own elements.
class KernelCode : public PrivateCode {
 public:
  using PrivateCode::PrivateCode;

  void write_kernel() {
    read_launch();
    declare_variables();
    if (!dice.one_in(3)) prepare_local_memory();
    write_statements(0);
    if (local_sum_) {
      builder.barrier(kLocalMemory);
      observe_load(Type::I32, *local_sum_);
    }
    const Value sum = checksum();
    builder.store(own_element(0, Type::I64), sum);
  }

 private:
  Value argument(ParameterIndex index, Type type = Type::GlobalPointer) {
    return builder.append({.op = Op::Argument, .index = index}, type);
  }

  Value query(Op op, unsigned axis) {
    const Value answer = builder.resize(builder.launch_query(op, axis), Type::I32, false);
    values.add(answer, op == Op::GlobalId || op == Op::LocalId ? Spread::Any : Spread::Uniform);
    return answer;
  }

  void read_launch() {
    global_index_ = local_index_ = int32(0);
    global_count_ = local_count_ = int32(1);
    const auto add_axis = [&](Value& index, Value& count, Value id, Value size) {
      index = builder.binary(Op::Add, builder.binary(Op::Mul, index, size, true), id, true);
      count = builder.binary(Op::Mul, count, size, true);
    };
    for (const unsigned axis : {2, 1, 0}) {
      query(Op::GroupId, axis);
      x_ = query(Op::GlobalId, axis);
      const Value from_zero = builder.binary(Op::Sub, x_, query(Op::GlobalOffset, axis));
      add_axis(global_index_, global_count_, from_zero, query(Op::GlobalSize, axis));
      const Value local_id = query(Op::LocalId, axis);
      add_axis(local_index_, local_count_, local_id, query(Op::LocalSize, axis));
    }
    limit_ = argument(kLimit, Type::I32);
    values.add(limit_, Spread::Uniform);
    values.add(global_index_);
  }

  void prepare_local_memory() {
    tiles_.push_back(argument(kScratch, Type::LocalPointer));
    while (tiles_.size() < 4) {
      tiles_.push_back(
          builder.variable({"tile", Type::LocalPointer, std::uint64_t{4} * kLargestGroup, 4}));
    }
    for (const Value tile : tiles_) builder.store(element(tile, local_index_, 4), local_index_);
    local_sum_ = builder.variable({"sum", Type::LocalPointer, 4, 4});
    builder.if_then(with(Op::Equal, local_index_, 0),
                    [&] { builder.store(*local_sum_, int32(0)); });
    builder.barrier(kLocalMemory);
  }

  Value own_element(std::uint32_t plane, Type type) {
    const Value start = element(argument(kOutput), global_count_, std::uint64_t{8} * plane);
    return element(start, global_index_, byte_size(type), true);
  }

  Value make_condition() override {
    switch (dice.below(8)) {
      case 0: return builder.binary(Op::SignedLess, x_, limit_);
      case 1: return with(Op::UnsignedLess, local_index_, dice.below(12));
      default: return PrivateCode::make_condition();
    }
  }

  void write_simple_statement() override {
    switch (dice.below(10)) {
      case 0:
      case 1: return access_output();
      case 2:
      case 3: return read_input();
      case 4: return write_atomic();
      case 5: return exchange_through_tile();
      default: return access_private();
    }
  }

  void access_output() {
    constexpr std::array<Type, kOutputPlanes> kPlaneTypes{Type::I64, Type::I8,  Type::I16,
                                                          Type::I32, Type::F32, Type::F64};
    const std::uint32_t plane = dice.below(kOutputPlanes - 1) + 1;
    const Value pointer = own_element(plane, kPlaneTypes[plane]);
    if (dice.one_in(3)) return observe_load(kPlaneTypes[plane], pointer);
    store_random(kPlaneTypes[plane], pointer);
  }

  void read_input() {
    const Type type = values.memory_type();
    const Value input = argument(kInput);
    const Value near = with(Op::Add, x_, dice.below(9) - std::uint64_t{4});
    switch (dice.below(5)) {
      case 0: {  // Clamped to the edges.
        const Value index = with(Op::SignedMin, with(Op::SignedMax, near, 0), dice.below(24));
        return observe_load(type, element(input, index, byte_size(type), true));
      }
      case 1:  // Wraps below zero, which the guard rules out.
        return builder.if_then(builder.binary(Op::UnsignedLess, near, limit_), [&] {
          values.in_scope([&] {
            observe_load(type, element(input, near, byte_size(type)));
            return std::vector<Value>{};
          });
        });
      case 2: {  // A vector for each work-item.
        const unsigned width = 2 + dice.below(3);
        return observe_load(type, element(input, x_, std::uint64_t{width} * byte_size(type), true),
                            width);
      }
      default: {
        const Spread spread = any_spread();
        const Value table = builder.append({.op = Op::ConstantAddress}, Type::ConstantPointer);
        const Value index = with(Op::And, values.make(Type::I32, spread), kInputElements - 1);
        values.add(
            builder.load(type, element(dice.one_in(3) ? table : input, index, byte_size(type))),
            spread);
      }
    }
  }

  void write_atomic() {
    const std::uint32_t op = dice.below(kSharedAtomics + 2);
    Instruction atomic{.op = Op::Atomic, .index = op};
    if (op >= kSharedAtomics) {
      atomic.operands = {own_element(3, Type::I32)};
    } else if (local_sum_ && op <= static_cast<std::uint32_t>(AtomicOp::Sub)) {
      atomic.operands = {*local_sum_};
    } else {
      const Value slot = with(Op::And, values.make(Type::I32, any_spread()), 1);
      atomic.operands = {
          element(argument(kCounters), with(Op::Add, slot, std::uint64_t{2} * op), 4)};
    }
    atomic.operands.push_back(values.make(Type::I32));
    if (op == static_cast<std::uint32_t>(AtomicOp::CompareExchange)) {
      atomic.operands.push_back(values.make(Type::I32));
    }
    const Value old = builder.append(std::move(atomic), Type::I32);
    if (op >= kSharedAtomics) observe(old);
  }

  // Each tile serves one place in the kernel, so the order of divergent arms does not matter.
  void exchange_through_tile() {
    if (tiles_.empty()) return;
    const Value tile = tiles_.back();
    tiles_.pop_back();
    builder.barrier(kLocalMemory);
    store_random(Type::I32, element(tile, local_index_, 4));
    builder.barrier(dice.among<std::uint32_t>({kLocalMemory, kLocalMemory | kGlobalMemory}));
    const Spread spread = any_spread();
    const Value other = spread == Spread::Any ? with(Op::Add, local_index_, dice.below(8)) : limit_;
    const Value index = builder.divide(Op::UnsignedRem, other, local_count_);
    const Value received = builder.load(Type::I32, element(tile, index, 4));
    observe(received);
    values.add(received, spread);
  }

  Value x_{}, limit_{}, global_index_{}, global_count_{}, local_index_{}, local_count_{};
  std::vector<Value> tiles_;  // That no statement has used yet.
  std::optional<Value> local_sum_;
};

Bytes random_bytes(Dice& dice, std::size_t count) {
  Bytes bytes(count);
  for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(dice.bits());
  return bytes;
}

Launch random_launch(Dice& dice) {
  using Shape = std::array<std::uint32_t, 3>;
  Launch launch;
  launch.local = dice.among<Shape>(
      {{8, 1, 1}, {16, 1, 1}, {19, 1, 1}, {kLargestGroup, 1, 1}, {5, 3, 1}, {4, 2, 2}, {1, 4, 1}});
  launch.groups = dice.among<Shape>({{1, 1, 1}, {2, 1, 1}, {2, 1, 1}, {1, 2, 1}});
  launch.offset = dice.among<Shape>({{0, 0, 0}, {0, 0, 0}, {3, 1, 0}});
  std::size_t count = 1;
  for (unsigned axis = 0; axis < 3; ++axis)
    count *= std::size_t{launch.local[axis]} * launch.groups[axis];
  const auto limit = static_cast<std::uint8_t>(dice.below(launch.local[0] * launch.groups[0] + 4));
  launch.arguments = {random_bytes(dice, count * 8 * kOutputPlanes),
                      random_bytes(dice, std::size_t{kInputElements} * 8 * 4),
                      random_bytes(dice, std::size_t{kSharedAtomics} * 2 * 4),
                      {limit, 0, 0, 0},
                      Bytes(std::size_t{4} * kLargestGroup)};
  return launch;
}

std::vector<Parameter> kernel_parameters() {
  const auto pointer = [](gantry_parameter_kind kind, const char* name) {
    return Parameter{.kind = kind,
                     .name = name,
                     .type_name = kind == GANTRY_PARAMETER_LOCAL ? "local void*" : "global void*"};
  };
  const Parameter limit{.name = "limit",
                        .type_name = "int",
                        .dtype = GANTRY_DTYPE_INT32,
                        .size = 4,
                        .alignment = 4,
                        .fields = {{0, 1, GANTRY_DTYPE_INT32}}};
  return {pointer(GANTRY_PARAMETER_GLOBAL, "output"), pointer(GANTRY_PARAMETER_GLOBAL, "input"),
          pointer(GANTRY_PARAMETER_GLOBAL, "counters"), limit,
          pointer(GANTRY_PARAMETER_LOCAL, "scratch")};
}

}  // namespace

RandomKernel generate_kernel(std::uint64_t seed) {
  Dice dice(seed);
  Module module{.files = {"random-" + std::to_string(seed)}};
  module.constants.push_back({"table", random_bytes(dice, std::size_t{kInputElements} * 8), 8});
  for (unsigned left = dice.below(3); left != 0; --left) {
    Function helper{.name = "helper" + std::to_string(left)};
    PrivateCode(module, helper, dice, 1 + dice.below(5)).write_helper();
    module.functions.push_back(std::move(helper));
  }
  Function kernel{.name = kRandomKernelName, .is_kernel = true, .parameters = kernel_parameters()};
  KernelCode(module, kernel, dice, 4 + dice.below(40)).write_kernel();
  module.functions.push_back(std::move(kernel));
  return {std::move(module), random_launch(dice)};
}

}  // namespace gantry::ir::testing
