#include "gantry/ir/testing/interpreter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <span>

#include "core_builtins.hpp"
#include "gantry/error.hpp"
#include "gantry/ir/evaluate.hpp"
#include "gantry/ir/text.hpp"
#include "gantry/ir/walk.hpp"

namespace gantry::ir::testing {
namespace {

using Bits = std::uint64_t;
using Ids = std::array<std::uint32_t, 3>;

constexpr std::size_t kMaxSteps = 1'000'000;  // For one work-item.

void require(bool holds, const char* fault) {
  if (!holds) throw Error(GANTRY_ERROR_DEVICE, fault);
}

const Function& function_named(const Module* module, std::string_view name) {
  require(module != nullptr, "no built-ins were given");
  const auto found = std::ranges::find(module->functions, name, &Function::name);
  require(found != module->functions.end(), "no such function");
  return *found;
}

// A pointer is the number of a region, from 1, above a 40-bit offset.
class Memory {
 public:
  Bits allocate(Bytes contents) {
    regions_.push_back(std::move(contents));
    return Bits{regions_.size()} << kOffsetBits;
  }

  Bytes& region_of(Bits pointer) {
    require((pointer >> kOffsetBits) - 1 < regions_.size(), "a pointer points nowhere");
    return regions_[(pointer >> kOffsetBits) - 1];
  }

  Bits read(Bits pointer, Type type) {
    Bits bits = 0;
    std::memcpy(&bits, bytes_at(pointer, type), byte_size(type));
    return bits;
  }

  void write(Bits pointer, Type type, Bits bits) {
    std::memcpy(bytes_at(pointer, type), &bits, byte_size(type));
  }

 private:
  static constexpr unsigned kOffsetBits = 40;

  std::uint8_t* bytes_at(Bits pointer, Type type) {
    Bytes& region = region_of(pointer);
    const Bits offset = pointer & ((Bits{1} << kOffsetBits) - 1);
    require(offset + byte_size(type) <= region.size(), "an access is out of bounds");
    return region.data() + offset;
  }

  std::vector<Bytes> regions_;
};

// What the work-items of a group share.
struct Group {
  const Launch& launch;
  const Module* builtins;
  Memory& memory;
  Ids id;
  std::vector<Bits> arguments;           // The address of each one's bytes.
  std::map<const void*, Bits> declared;  // The address of each constant and local variable.

  Bits address_of(const void* declaration, const Bytes& contents) {
    const auto [entry, is_new] = declared.try_emplace(declaration);
    if (is_new) entry->second = memory.allocate(contents);
    return entry->second;
  }
};

// The promises that the emitter of an instruction makes.
void check_promises(const Instruction& instruction, Type type, Bits a, Bits b) {
  const Op op = instruction.op;
  if (is_division(op)) {
    const bool overflows = (op == Op::SignedDiv || op == Op::SignedRem) &&
                           a == Bits{1} << (bit_width(type) - 1) && as_signed(type, b) == -1;
    require(b != 0 && !overflows, "a division would trap");
  } else if (op >= Op::ShiftLeft && op <= Op::UnsignedShiftRight) {
    require(b < bit_width(type), "a shift count is out of range");
  } else if (instruction.no_signed_wrap) {
    const std::int64_t left = as_signed(type, a);
    const std::int64_t right = as_signed(type, b);
    std::int64_t exact = 0;
    const bool wraps = op == Op::Add   ? __builtin_add_overflow(left, right, &exact)
                       : op == Op::Sub ? __builtin_sub_overflow(left, right, &exact)
                                       : __builtin_mul_overflow(left, right, &exact);
    require(!wraps && exact == as_signed(type, exact), "signed arithmetic overflows");
  }
}

Bits apply_atomic(AtomicOp op, Type type, Bits old, std::span<const Bits> values) {
  constexpr std::array kOps{Op::Add,       Op::Sub,       Op::And,         Op::Or,         Op::Xor,
                            Op::SignedMin, Op::SignedMax, Op::UnsignedMin, Op::UnsignedMax};
  if (is_float(type)) return evaluate(Op::FloatAdd, type, type, std::array{old, values[0]});
  if (op == AtomicOp::Exchange) return values[0];
  if (op == AtomicOp::CompareExchange) return old == values[0] ? values[1] : old;
  return evaluate(kOps.at(static_cast<std::size_t>(op)), type, type, std::array{old, values[0]});
}

class WorkItem {
 public:
  WorkItem(Group& group, Ids id, const Module& module, const Function& kernel)
      : group_(&group), id_(id) {
    call(nullptr, module, kernel, {});
  }

  bool has_finished() const { return frames_.empty(); }

  // Greater for a later point of the launch.
  std::vector<std::size_t> position() const {
    std::vector<std::size_t> path;
    for (const Frame& frame : frames_) path.insert(path.end(), {frame.arm, frame.trip, frame.next});
    return path;
  }

  // Runs until it has executed a barrier, or finished.
  void run() {
    while (!has_finished()) {
      Frame& frame = frames_.back();
      require(++steps_ < kMaxSteps, "a work-item does not finish");
      if (frame.next == frame.block->instructions.size()) {
        end_block();
        continue;
      }
      const Instruction& instruction = frame.block->instructions[frame.next++];
      if (instruction.op == Op::Barrier) return;
      try {
        execute(instruction);
      } catch (const Error& error) {
        throw Error(error.status(),
                    fmt::format("{}: {}: {}", describe(*calls_.back().module, instruction.location),
                                name_of(instruction.op), error.what()));
      }
    }
  }

 private:
  struct Call {
    const Module* module;
    const Function* function;
    std::vector<Bits> values;
    std::vector<Bits> variables;
  };

  struct Frame {
    const Instruction* owner;
    const Block* block;
    std::size_t arm = 0;
    std::size_t trip = 0;
    std::size_t next = 0;
  };

  Type type_of(Value value) const { return calls_.back().function->type_of(value); }

  std::vector<Bits> get(std::span<const Value> values) const {
    std::vector<Bits> bits(values.size());
    std::ranges::transform(values, bits.begin(),
                           [&](Value value) { return calls_.back().values[index_of(value)]; });
    return bits;
  }

  void set(Value value, Bits bits) { calls_.back().values[index_of(value)] = bits; }
  void set(std::span<const Value> values, std::span<const Bits> bits) {
    for (std::size_t i = 0; i < values.size(); ++i) set(values[i], bits[i]);
  }

  void call(const Instruction* site, const Module& module, const Function& function,
            std::span<const Bits> arguments) {
    calls_.push_back({&module, &function, std::vector<Bits>(function.types.size())});
    for (const Variable& variable : function.variables) {
      const Bytes zeros(variable.size);
      calls_.back().variables.push_back(variable.pointer_type == Type::LocalPointer
                                            ? group_->address_of(&variable, zeros)
                                            : group_->memory.allocate(zeros));
    }
    frames_.push_back({site, &function.body});
    set(function.body.parameters, arguments);
  }

  void end_block() {
    Frame& frame = frames_.back();
    const std::vector<Bits> yields = get(frame.block->yields);
    if (frame.owner == nullptr || frame.owner->op != Op::Loop) return leave(yields);
    set(frame.block->parameters, yields);
    frame.next = 0;
    ++frame.trip;
  }

  void leave(std::span<const Bits> results) {
    const Instruction* owner = frames_.back().owner;
    frames_.pop_back();
    if (owner == nullptr) return;
    if (owner->blocks.empty()) calls_.pop_back();
    set(owner->results, results);
  }

  void execute(const Instruction& instruction) {
    const std::vector<Bits> operands = get(instruction.operands);
    const Module& module = *calls_.back().module;
    switch (instruction.op) {
      case Op::Fence: return;
      case Op::Call:
        return call(&instruction, module, module.functions[instruction.index], operands);
      case Op::Builtin: {
        if (is_core_builtin(instruction.name)) {
          return set(instruction.result(),
                     core_builtin(instruction.name, type_of(instruction.operands[0]), operands));
        }
        const Function& body = function_named(group_->builtins, instruction.name);
        return call(&instruction, *group_->builtins, body, operands);
      }
      case Op::If:
      case Op::Switch: {
        const std::size_t arm = arm_taken(instruction, operands[0]);
        return frames_.push_back({&instruction, &instruction.blocks[arm], arm});
      }
      case Op::Loop:
        frames_.push_back({&instruction, &instruction.blocks.front()});
        return set(instruction.blocks.front().parameters, operands);
      case Op::BreakIf: return operands[0] != 0 ? leave(std::span{operands}.subspan(1)) : void();
      default:
        if (is_memory_access(instruction.op)) return access(instruction, operands);
        set(instruction.result(),
            operands.empty() ? leaf(instruction) : compute(instruction, operands));
    }
  }

  Bits compute(const Instruction& instruction, std::span<const Bits> operands) const {
    const Type source = type_of(instruction.operands[0]);
    check_promises(instruction, source, operands.front(), operands.back());
    return evaluate(instruction.op, source, type_of(instruction.result()), operands);
  }

  Bits leaf(const Instruction& instruction) {
    const Launch& launch = group_->launch;
    const std::uint32_t i = instruction.index;
    const Call& current = calls_.back();
    switch (instruction.op) {
      case Op::Argument:
        if (current.function->parameters[i].kind != GANTRY_PARAMETER_VALUE)
          return group_->arguments[i];
        return group_->memory.read(group_->arguments[i] + instruction.immediate,
                                   type_of(instruction.result()));
      case Op::GlobalId:
        return Bits{launch.offset[i]} + Bits{group_->id[i]} * launch.local[i] + id_[i];
      case Op::LocalId: return id_[i];
      case Op::GroupId: return group_->id[i];
      case Op::GlobalSize: return Bits{launch.groups[i]} * launch.local[i];
      case Op::LocalSize: return launch.local[i];
      case Op::GroupCount: return launch.groups[i];
      case Op::GlobalOffset: return launch.offset[i];
      case Op::WorkDimensions: return 3;
      case Op::VariableAddress: return current.variables[i];
      case Op::ConstantAddress: {
        const Constant& constant = current.module->constants[i];
        return group_->address_of(&constant, constant.bytes);
      }
      default: return instruction.immediate;
    }
  }

  void access(const Instruction& instruction, std::span<const Bits> operands) {
    Memory& memory = group_->memory;
    const std::span<const Value> moved = moved_values(instruction);
    const Type type = type_of(moved[0]);
    const Bits alignment = instruction.op == Op::Atomic ? byte_size(type) : instruction.immediate;
    require(operands[0] % alignment == 0, "an access is misaligned");
    for (std::size_t i = 0; i < moved.size(); ++i) {
      const Bits pointer = operands[0] + i * byte_size(type);
      if (instruction.op == Op::Store) {
        memory.write(pointer, type, operands[1 + i]);
        continue;
      }
      const Bits old = memory.read(pointer, type);
      set(moved[i], old);
      if (instruction.op == Op::Atomic) {
        const auto op = static_cast<AtomicOp>(instruction.index);
        memory.write(pointer, type, apply_atomic(op, type, old, operands.subspan(1)));
      }
    }
  }

  Group* group_;
  Ids id_;
  std::vector<Call> calls_;
  std::vector<Frame> frames_;
  std::size_t steps_ = 0;
};

std::vector<Ids> all_ids(Ids size, Order order) {
  std::vector<Ids> ids(std::size_t{size[0]} * size[1] * size[2]);
  for (std::uint32_t i = 0; i < ids.size(); ++i) {
    ids[i] = {i % size[0], i / size[0] % size[1], i / size[0] / size[1]};
  }
  if (order == Order::Backward) std::ranges::reverse(ids);
  return ids;
}

// Returns whether a barrier was passed by only some of the work-items.
bool run_group(std::span<WorkItem> items) {
  bool skipped = false;
  for (WorkItem& item : items) item.run();
  while (true) {
    std::map<std::vector<std::size_t>, std::vector<WorkItem*>> waiting;
    for (WorkItem& item : items) {
      if (!item.has_finished()) waiting[item.position()].push_back(&item);
    }
    if (waiting.empty()) return skipped;
    const std::vector<WorkItem*>& earliest = waiting.begin()->second;
    skipped = skipped || earliest.size() != items.size();
    for (WorkItem* item : earliest) item->run();
  }
}

}  // namespace

Outcome interpret(const Module& module, std::string_view kernel, const Launch& launch,
                  const Module* builtins, Order order) {
  const Function& function = function_named(&module, kernel);
  require(launch.arguments.size() == function.parameters.size(), "wrong number of arguments");
  Memory memory;
  std::vector<Bits> arguments;
  arguments.reserve(launch.arguments.size());
  for (const Bytes& argument : launch.arguments) arguments.push_back(memory.allocate(argument));

  Outcome outcome;
  for (const Ids& group_id : all_ids(launch.groups, order)) {
    Group group{launch, builtins, memory, group_id, arguments};
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (function.parameters[i].kind != GANTRY_PARAMETER_LOCAL) continue;
      group.arguments[i] = memory.allocate(Bytes(launch.arguments[i].size()));
    }
    std::vector<WorkItem> items;
    for (const Ids& id : all_ids(launch.local, order))
      items.emplace_back(group, id, module, function);
    outcome.skipped_a_barrier |= run_group(items);
  }
  for (const Bits argument : arguments) outcome.arguments.push_back(memory.region_of(argument));
  return outcome;
}

}  // namespace gantry::ir::testing
