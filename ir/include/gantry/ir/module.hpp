// The kernel IR: typed, structured and in SSA form.
//
// A value is defined once, by an instruction or as a block's parameter, and is visible to what
// follows in that block and in the blocks nested there. Control flow is If, Switch and Loop; the
// front end turns `break`, `continue` and `return` into conditions, so a block that is entered is
// left at its end or, for a loop's block, at a BreakIf. Everything is a plain, copyable value.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "gantry/c/manifest.h"
#include "gantry/ir/op.hpp"
#include "gantry/ir/type.hpp"

namespace gantry::ir {

// An index into Function::types.
enum class Value : std::uint32_t {};

constexpr std::size_t index_of(Value value) { return static_cast<std::size_t>(value); }

struct Location {
  std::uint32_t file = 0;  // An index into Module::files.
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  bool operator==(const Location&) const = default;
};

struct Instruction;

struct Block {
  std::vector<Value> parameters;  // Only a loop's block and a helper's body have any.
  std::vector<Instruction> instructions;
  std::vector<Value> yields;

  bool operator==(const Block&) const = default;
};

// The comments on Op say which fields each operation uses.
struct Instruction {
  Op op = Op::Constant;
  std::vector<Value> operands;
  std::vector<Value> results;
  std::uint32_t index = 0;
  std::uint64_t immediate = 0;
  bool no_signed_wrap = false;  // The source's arithmetic was signed, so it does not overflow.
  bool is_volatile = false;     // A load or store that is not merged, moved or dropped.
  std::string name;
  std::vector<std::vector<std::uint64_t>> cases;
  std::vector<Block> blocks;
  Location location;

  Value result() const { return results.front(); }

  bool operator==(const Instruction&) const = default;
};

// Memory that a function declares: one copy for each work-item, or for each work-group.
struct Variable {
  std::string name;
  Type pointer_type = Type::PrivatePointer;  // Or LocalPointer.
  std::uint64_t size = 0;
  std::uint32_t alignment = 1;
  Location location;

  bool operator==(const Variable&) const = default;
};

// Read-only data at program scope.
struct Constant {
  std::string name;
  std::vector<std::uint8_t> bytes;
  std::uint32_t alignment = 1;

  bool operator==(const Constant&) const = default;
};

// The fields mean what those of gantry_field mean.
struct Field {
  std::uint32_t offset = 0;
  std::uint32_t count = 1;
  gantry_dtype dtype = GANTRY_DTYPE_NONE;

  bool operator==(const Field&) const = default;
};

// A kernel's parameter as it was declared. The fields mean what those of gantry_parameter mean.
struct Parameter {
  gantry_parameter_kind kind = GANTRY_PARAMETER_VALUE;
  std::string name;
  std::string type_name;
  gantry_dtype dtype = GANTRY_DTYPE_NONE;
  std::uint32_t vector_width = 1;
  std::uint32_t size = 0;
  std::uint32_t alignment = 1;
  std::vector<Field> fields;
  gantry_hidden hidden = GANTRY_HIDDEN_NONE;
  std::uint32_t hidden_index = 0;
  gantry_opaque opaque = GANTRY_OPAQUE_NONE;

  bool operator==(const Parameter&) const = default;
};

// A kernel reads its `parameters` with Op::Argument and yields nothing. A helper takes its body's
// parameters and returns what the body yields.
struct Function {
  std::string name;
  bool is_kernel = false;
  std::vector<Parameter> parameters;
  std::array<std::uint32_t, 3> required_local_size{};  // All zero if any will do.
  std::vector<Variable> variables;
  std::vector<Type> types;  // Of each value.
  Block body;
  Location location;

  Type type_of(Value value) const { return types[index_of(value)]; }

  Value new_value(Type type) {
    types.push_back(type);
    return static_cast<Value>(types.size() - 1);
  }

  bool operator==(const Function&) const = default;
};

// The fields mean what those of gantry_report_site mean.
struct ReportSite {
  gantry_report_kind kind = GANTRY_REPORT_FAILURE;
  std::string message;
  std::uint32_t value_count = 0;
  Location location;

  bool operator==(const ReportSite&) const = default;
};

struct Module {
  std::vector<std::string> files;
  std::vector<Constant> constants;
  std::vector<Function> functions;       // No function calls itself, directly or not.
  std::vector<ReportSite> report_sites;  // Of every kernel that has a report buffer.
  bool relaxed_math = false;             // Built with -cl-fast-relaxed-math.

  const char* file_of(Location location) const {
    return location.file < files.size() ? files[location.file].c_str() : "<kernel>";
  }

  bool operator==(const Module&) const = default;
};

}  // namespace gantry::ir
