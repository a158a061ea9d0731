#include "checks/bounds.hpp"

#include <fmt/core.h>

#include <iterator>
#include <map>
#include <span>
#include <tuple>
#include <utility>

#include "gantry/ir/analysis/roots.hpp"
#include "gantry/ir/builder.hpp"
#include "gantry/ir/portable.hpp"
#include "gantry/ir/report.hpp"
#include "gantry/ir/walk.hpp"
#include "tables.hpp"

namespace gantry::checks {
namespace {

using ir::Op;
using ir::Root;
using ir::Type;
using ir::Value;

// What a work-item notes of an access. All are I64.
struct Finding {
  Value site;  // One more than its index, so that 0 means none.
  Value index;
  Value count;
};

class SiteTable {
 public:
  explicit SiteTable(std::vector<ir::ReportSite>& sites) : sites_(sites) {}

  // The message is given the work-item's three ids, and then a finding's index and count.
  std::uint32_t add(ir::Location at, const std::string& message) {
    const auto [entry, is_new] =
        indices_.try_emplace({at.file, at.line, at.column, message}, sites_.size());
    if (is_new)
      sites_.push_back({GANTRY_REPORT_FAILURE, "work-item ({}, {}, {}) " + message, 5, at});
    return entry->second;
  }

 private:
  std::vector<ir::ReportSite>& sites_;
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t, std::string>, std::uint32_t>
      indices_;
};

std::uint64_t size_of(const ir::Instruction& access, const ir::Function& kernel) {
  const auto values = ir::moved_values(access);
  return values.size() * ir::byte_size(kernel.type_of(values.front()));
}

const char* verb_for(const ir::Instruction& access) {
  return access.op == Op::Load ? "reads" : access.op == Op::Store ? "writes" : "updates";
}

Type pointer_type_of(const ir::Parameter& parameter) {
  if (parameter.kind == GANTRY_PARAMETER_LOCAL) return Type::LocalPointer;
  return parameter.kind == GANTRY_PARAMETER_CONSTANT ? Type::ConstantPointer : Type::GlobalPointer;
}

// For each value, whether it may depend on one that was read from memory.
std::vector<bool> find_loaded_values(const ir::Function& kernel) {
  using Values = std::span<const Value>;
  std::vector<std::vector<Value>> dependants(kernel.types.size());
  const auto affects = [&](Value source, Values targets) {
    std::ranges::copy(targets, std::back_inserter(dependants[ir::index_of(source)]));
  };
  const auto become = [&](Values sources, Values targets) {
    for (std::size_t i = 0; i < targets.size(); ++i) affects(sources[i], targets.subspan(i, 1));
  };
  std::vector<Value> pending;
  ir::for_each_instruction(kernel.body, [&](const ir::Instruction& instruction) {
    const Values results = instruction.results;
    if (ir::is_memory_access(instruction.op)) {
      std::ranges::copy(results, std::back_inserter(pending));
    } else if (instruction.op == Op::Loop) {
      const ir::Block& body = instruction.blocks.front();
      become(instruction.operands, body.parameters);
      become(body.yields, body.parameters);
      for (const ir::Instruction* exit : ir::exits_of(instruction)) {
        affects(exit->operands[0], results);
        become(Values(exit->operands).subspan(1), results);
      }
    } else {
      for (const Value operand : instruction.operands) affects(operand, results);
      for (const ir::Block& arm : instruction.blocks) become(arm.yields, results);
    }
  });
  std::vector<bool> is_loaded(kernel.types.size());
  while (!pending.empty()) {
    const std::size_t value = ir::index_of(pending.back());
    pending.pop_back();
    if (is_loaded[value]) continue;
    is_loaded[value] = true;
    std::ranges::copy(dependants[value], std::back_inserter(pending));
  }
  return is_loaded;
}

class KernelChecker {
 public:
  // `prepared` has one function, with no calls.
  KernelChecker(const ir::Module& prepared, SiteTable& sites)
      : constants_(prepared.constants),
        original_(prepared.functions.front()),
        definitions_(original_),
        roots_(original_),
        is_loaded_(find_loaded_values(original_)),
        sites_(sites),
        kernel_(original_) {}

  ir::Function check() && {
    ir::Block body = std::exchange(kernel_.body, {});
    ir::Builder builder(kernel_, kernel_.body);
    builder.set_location(kernel_.location);
    note_ =
        builder.variable({.name = "finding", .size = 3 * sizeof(std::uint64_t), .alignment = 8});
    const Value zero = builder.constant(Type::I64, 0);
    write_note(builder, {zero, zero, zero});
    if (!add_checked(builder, std::move(body.instructions))) return original_;
    builder.set_location(kernel_.location);
    builder.if_then(has_note(builder), [&] { report_note(builder); });
    return std::move(kernel_);
  }

 private:
  // Returns whether any of them is checked.
  bool add_checked(ir::Builder& builder, std::vector<ir::Instruction> instructions) {
    bool has_checks = false;
    for (ir::Instruction& instruction : instructions) {
      instruction.no_signed_wrap = false;  // An index that overflows must still be caught.
      builder.set_location(instruction.location);
      if (ir::is_memory_access(instruction.op) && !is_in_report(instruction.operands[0])) {
        add_access(builder, std::move(instruction));
        has_checks = true;
        continue;
      }
      bool holds_checks = false;
      for (ir::Block& block : instruction.blocks) {
        ir::Builder inner(kernel_, block);
        holds_checks |= add_checked(inner, std::exchange(block.instructions, {}));
      }
      if (instruction.op == Op::Loop) leave_on_note(instruction, holds_checks);
      has_checks |= holds_checks;
      builder.insert(std::move(instruction));
    }
    return has_checks;
  }

  bool is_in_report(Value pointer) const {
    const auto root = roots_.of(pointer);
    return root && root->kind == Root::Kind::Parameter &&
           original_.parameters[root->index].hidden == GANTRY_HIDDEN_REPORT;
  }

  // The zero that a stray load gives may keep a loop from ending, and so may a search that goes on
  // beyond its buffer. A vote is dear, so a loop with a barrier has one only if loads can end it.
  void leave_on_note(ir::Instruction& loop, bool holds_checks) {
    const bool turns_on_loads = std::ranges::any_of(ir::exits_of(loop), [&](const auto* exit) {
      return is_loaded_[ir::index_of(exit->operands[0])];
    });
    const bool has_barrier = ir::contains(loop, Op::Barrier);
    if (!turns_on_loads && (has_barrier || !holds_checks)) return;
    ir::Block& body = loop.blocks.front();
    ir::Builder builder(kernel_, body);
    builder.set_location(loop.location);
    bool is_done = false;
    for (ir::Instruction& instruction : std::exchange(body.instructions, {})) {
      if (instruction.op == Op::BreakIf && !std::exchange(is_done, true)) {
        const Value leaves = has_barrier ? group_has_note(builder) : has_note(builder);
        instruction.operands[0] = builder.binary(Op::Or, instruction.operands[0], leaves);
      }
      builder.insert(std::move(instruction));
    }
  }

  // All leave together, for the others may be waiting for what the one that strayed would write.
  Value group_has_note(ir::Builder& builder) const {
    const Value ballot = builder.variable(
        {.name = "has_strayed", .pointer_type = Type::LocalPointer, .size = 4, .alignment = 4});
    const Value no = builder.constant(Type::I32, 0);
    builder.barrier(ir::kLocalMemory);  // Everyone has read the previous vote.
    builder.store(ballot, no);
    builder.barrier(ir::kLocalMemory);
    builder.if_then(has_note(builder),
                    [&] { builder.store(ballot, builder.constant(Type::I32, 1)); });
    builder.barrier(ir::kLocalMemory);
    return builder.binary(Op::NotEqual, builder.load(Type::I32, ballot), no);
  }

  void add_access(ir::Builder& builder, ir::Instruction access) {
    auto [is_valid, finding] = test_bounds(builder, access);
    if (const Type type = kernel_.type_of(access.operands[0]);
        access.immediate > 1 && (type == Type::GlobalPointer || type == Type::ConstantPointer) &&
        !is_in_table(access.operands[0])) {
      const Value address = builder.reinterpret(access.operands[0], Type::I64);
      const Value excess = builder.binary(Op::And, address, number(builder, access.immediate - 1));
      const Value site =
          site_for(builder, access,
                   fmt::format("{} at an address that is {{}} more than a multiple of {{}}",
                               verb_for(access)));
      finding =
          choose(builder, is_valid, {site, excess, number(builder, access.immediate)}, finding);
      is_valid =
          builder.binary(Op::And, is_valid, builder.binary(Op::Equal, excess, number(builder, 0)));
    }
    ir::Instruction branch{.op = Op::If,
                           .operands = {is_valid},
                           .results = access.results,
                           .location = access.location};
    for (Value& result : access.results) result = kernel_.new_value(kernel_.type_of(result));
    branch.blocks.push_back(builder.block([&] {
      builder.insert(access);
      return access.results;
    }));
    branch.blocks.push_back(builder.block([&] {
      write_note(builder, choose(builder, has_note(builder), read_note(builder), finding));
      std::vector<Value> zeros;
      zeros.reserve(access.results.size());
      for (const Value result : access.results)
        zeros.push_back(builder.constant(kernel_.type_of(result), 0));
      return zeros;
    }));
    builder.insert(std::move(branch));
  }

  bool is_in_table(Value pointer) const {
    const auto root = roots_.of(pointer);
    return root ? root->kind == Root::Kind::Constant
                : kernel_.type_of(pointer) == Type::ConstantPointer;
  }

  // A pointer with no one root may be in any that escapes. If it is in none, the nearest is blamed.
  std::pair<Value, Finding> test_bounds(ir::Builder& builder, const ir::Instruction& access) {
    const std::uint64_t size = size_of(access, kernel_);
    const Value zero = number(builder, 0);
    std::optional<Value> least_distance;
    Finding nearest{};
    for (const Root root : possible_roots(access.operands[0])) {
      const Value offset = offset_in(builder, root, access.operands[0]);
      const Value bytes = bytes_in(builder, root);
      const Value overrun =
          builder.binary(Op::Sub, builder.binary(Op::Add, offset, number(builder, size)), bytes);
      const Value distance = builder.select(
          builder.binary(Op::SignedLess, offset, zero), builder.binary(Op::Sub, zero, offset),
          builder.select(builder.binary(Op::SignedLess, offset, bytes),
                         builder.binary(Op::SignedMax, overrun, zero), overrun));
      const Finding finding = describe(builder, access, root, offset, bytes);
      nearest = least_distance
                    ? choose(builder, builder.binary(Op::UnsignedLess, distance, *least_distance),
                             finding, nearest)
                    : finding;
      least_distance = builder.binary(Op::UnsignedMin, distance, least_distance.value_or(distance));
    }
    if (least_distance) return {builder.binary(Op::Equal, *least_distance, zero), nearest};
    const std::string message =
        fmt::format("{} through a pointer that comes from no buffer", verb_for(access));
    return {builder.boolean(false), {site_for(builder, access, message), zero, zero}};
  }

  std::vector<Root> possible_roots(Value pointer) const {
    if (const auto root = roots_.of(pointer)) return {*root};
    std::vector<Root> possible;
    const auto consider = [&](Root::Kind kind, std::size_t count) {
      for (std::uint32_t i = 0; i < count; ++i) {
        const Root root{kind, i};
        if (roots_.escapes(root) && type_of(root) == original_.type_of(pointer))
          possible.push_back(root);
      }
    };
    consider(Root::Kind::Parameter, original_.parameters.size());
    consider(Root::Kind::Variable, original_.variables.size());
    consider(Root::Kind::Constant, constants_.size());
    return possible;
  }

  Type type_of(Root root) const {
    if (root.kind == Root::Kind::Parameter)
      return pointer_type_of(original_.parameters[root.index]);
    return root.kind == Root::Kind::Variable ? original_.variables[root.index].pointer_type
                                             : Type::ConstantPointer;
  }

  Value offset_in(ir::Builder& builder, Root root, Value pointer) const {
    Value offset = number(builder, 0);
    const ir::Instruction* step = definitions_[pointer];
    for (; step != nullptr && step->op == Op::Offset; step = definitions_[pointer]) {
      offset = builder.binary(Op::Add, offset, step->operands[1]);
      pointer = step->operands[0];
    }
    const Op start = root.kind == Root::Kind::Parameter  ? Op::Argument
                     : root.kind == Root::Kind::Variable ? Op::VariableAddress
                                                         : Op::ConstantAddress;
    if (step != nullptr && step->op == start) return offset;
    const Value base = builder.append({.op = start, .index = root.index}, type_of(root));
    return builder.binary(Op::Add, offset,
                          builder.binary(Op::Sub, builder.reinterpret(pointer, Type::I64),
                                         builder.reinterpret(base, Type::I64)));
  }

  Value bytes_in(ir::Builder& builder, Root root) {
    if (root.kind == Root::Kind::Variable)
      return number(builder, original_.variables[root.index].size);
    if (root.kind == Root::Kind::Constant)
      return number(builder, constants_[root.index].bytes.size());
    const ir::Parameter size{.name = original_.parameters[root.index].name + "_size",
                             .type_name = "ulong",
                             .dtype = GANTRY_DTYPE_UINT64,
                             .size = 8,
                             .alignment = 8,
                             .hidden = GANTRY_HIDDEN_BUFFER_SIZE,
                             .hidden_index = root.index};
    return builder.append({.op = Op::Argument, .index = find_or_add(kernel_.parameters, size)},
                          Type::I64);
  }

  // Indices count the elements that a parameter declares. An array has no type here, so there they
  // count what is accessed. A longer access is said to be at its first element that is out of
  // range.
  Finding describe(ir::Builder& builder, const ir::Instruction& access, Root root, Value offset,
                   Value bytes) {
    std::uint64_t unit = size_of(access, kernel_);
    std::string name = root.kind == Root::Kind::Variable   ? original_.variables[root.index].name
                       : root.kind == Root::Kind::Constant ? constants_[root.index].name
                                                           : original_.parameters[root.index].name;
    std::string elements = fmt::format("elements of {} bytes", unit);
    if (root.kind == Root::Kind::Parameter) {
      unit = std::max<std::uint64_t>(original_.parameters[root.index].size, 1);
      elements = "elements";
    }
    const Value is_before = builder.binary(Op::SignedLess, offset, number(builder, 0));
    const Value place =
        builder.select(is_before, builder.binary(Op::Sub, offset, number(builder, unit - 1)),
                       builder.binary(Op::SignedMax, offset, bytes));
    const std::string message = fmt::format("{} '{}' out of bounds, at index {{}} of {{}} {}",
                                            verb_for(access), name, elements);
    return {site_for(builder, access, message),
            builder.binary(Op::SignedDiv, place, number(builder, unit)),
            builder.binary(Op::UnsignedDiv, bytes, number(builder, unit))};
  }

  Value site_for(ir::Builder& builder, const ir::Instruction& access, const std::string& message) {
    return number(builder, sites_.add(access.location, message) + 1);
  }

  static Value number(ir::Builder& builder, std::uint64_t bits) {
    return builder.constant(Type::I64, bits);
  }

  static Finding choose(ir::Builder& builder, Value condition, Finding if_true, Finding if_false) {
    return {builder.select(condition, if_true.site, if_false.site),
            builder.select(condition, if_true.index, if_false.index),
            builder.select(condition, if_true.count, if_false.count)};
  }

  Value note_word(ir::Builder& builder, std::uint64_t word) const {
    return builder.offset(note_, number(builder, word * sizeof(std::uint64_t)));
  }
  Finding read_note(ir::Builder& builder) const {
    const auto word = [&](std::uint64_t i) {
      return builder.load(Type::I64, note_word(builder, i));
    };
    return {word(0), word(1), word(2)};
  }
  void write_note(ir::Builder& builder, Finding finding) const {
    builder.store(note_word(builder, 0), finding.site);
    builder.store(note_word(builder, 1), finding.index);
    builder.store(note_word(builder, 2), finding.count);
  }
  Value has_note(ir::Builder& builder) const {
    return builder.binary(Op::NotEqual, builder.load(Type::I64, note_), number(builder, 0));
  }

  void report_note(ir::Builder& builder) {
    const Finding finding = read_note(builder);
    const Value buffer = builder.append(
        {.op = Op::Argument, .index = find_or_add(kernel_.parameters, ir::report_parameter())},
        Type::GlobalPointer);
    const Value site =
        builder.resize(builder.binary(Op::Sub, finding.site, number(builder, 1)), Type::I32, false);
    const auto id = [&](unsigned axis) { return builder.launch_query(Op::GlobalId, axis); };
    ir::write_record(builder, buffer, site,
                     std::vector{id(0), id(1), id(2), finding.index, finding.count});
  }

  const std::vector<ir::Constant>& constants_;
  const ir::Function& original_;
  const ir::Definitions definitions_;
  const ir::Roots roots_;
  const std::vector<bool> is_loaded_;
  SiteTable& sites_;
  ir::Function kernel_;
  Value note_{};
};

}  // namespace

std::optional<ir::Module> with_bounds_checks(const ir::Module& program) {
  if (std::ranges::count(program.report_sites, GANTRY_REPORT_FAILURE, &ir::ReportSite::kind) != 0) {
    return std::nullopt;
  }
  ir::Module checked{.files = program.files,
                     .report_sites = program.report_sites,
                     .relaxed_math = program.relaxed_math};
  SiteTable sites(checked.report_sites);
  for (const ir::Function& function : program.functions) {
    if (!function.is_kernel) continue;
    const ir::Module prepared = ir::prepare_kernel(program, function.name, ir::for_any_backend());
    ir::Function& kernel = checked.functions.emplace_back(KernelChecker(prepared, sites).check());
    ir::for_each_instruction(kernel.body, [&](ir::Instruction& instruction) {
      if (instruction.op != Op::ConstantAddress) return;
      instruction.index = find_or_add(checked.constants, prepared.constants[instruction.index]);
    });
  }
  return checked;
}

}  // namespace gantry::checks
