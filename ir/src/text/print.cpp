#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <span>
#include <utility>

#include "gantry/ir/text.hpp"
#include "gantry/names.hpp"
#include "words.hpp"

namespace gantry::ir {
namespace {

std::string in_quotes(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    const bool plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
    result += plain ? std::string(1, c) : fmt::format("\\{:02x}", static_cast<std::uint8_t>(c));
  }
  return result + '"';
}

// Halves, infinities and NaNs are written as their bits.
std::string literal_text(Type type, std::uint64_t bits) {
  if (type == Type::Bool) return bits != 0 ? "true" : "false";
  if (!is_float(type)) return fmt::format("{} {}", name_of(type), as_signed(type, bits));
  const auto single = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  const auto wide = std::bit_cast<double>(bits);
  if (type == Type::F32 && std::isfinite(single)) return fmt::format("f32 {}", single);
  if (type == Type::F64 && std::isfinite(wide)) return fmt::format("f64 {}", wide);
  return fmt::format("{} {:#x}", name_of(type), bits);
}

class TextPrinter {
 public:
  TextPrinter(const Module& module, Locations locations) : module_(module), locations_(locations) {}

  std::string print() && {
    if (module_.relaxed_math) put("relaxed_math\n");
    if (locations_ == Locations::Show) {
      for (const std::string& file : module_.files) put("file {}\n", in_quotes(file));
    }
    for (const Constant& constant : module_.constants) {
      put("constant {} align {} bytes", in_quotes(constant.name), constant.alignment);
      for (const std::uint8_t byte : constant.bytes) put(" {}", byte);
      put("\n");
    }
    for (const ReportSite& site : module_.report_sites) {
      put("report {} {} values {}", kReportKindNames[site.kind], in_quotes(site.message),
          site.value_count);
      print_location(site.location);
      put("\n");
    }
    for (const Function& function : module_.functions) print_function(function);
    return std::move(text_);
  }

 private:
  template <typename... Arguments>
  void put(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Arguments>(arguments)...);
  }

  void indent() { text_.append(std::size_t{2} * depth_, ' '); }

  void print_location(Location location) {
    if (locations_ == Locations::Hide) return;
    put(" @{}:{}:{}", location.file, location.line, location.column);
  }

  void print_function(const Function& function) {
    function_ = &function;
    spellings_.assign(function.types.size(), "%undefined");
    next_number_ = 0;
    put("{} {}", function.is_kernel ? "kernel" : "function", in_quotes(function.name));
    if (const auto& size = function.required_local_size; size[0] != 0) {
      put(" local_size {} {} {}", size[0], size[1], size[2]);
    }
    print_location(function.location);
    open_block(function.body);
    for (const Parameter& parameter : function.parameters) print_parameter(parameter);
    for (const Variable& variable : function.variables) {
      put("  variable {} {} size {} align {}", name_of(variable.pointer_type),
          in_quotes(variable.name), variable.size, variable.alignment);
      print_location(variable.location);
      put("\n");
    }
    close_block(function.body);
    put("\n");
  }

  void print_parameter(const Parameter& parameter) {
    put("  parameter {} {}", kParameterKindNames[parameter.kind], in_quotes(parameter.name));
    if (!parameter.type_name.empty()) put(" type {}", in_quotes(parameter.type_name));
    if (parameter.dtype != GANTRY_DTYPE_NONE) put(" dtype {}", gantry::name_of(parameter.dtype));
    if (parameter.vector_width != 1) put(" width {}", parameter.vector_width);
    if (parameter.size != 0) put(" size {}", parameter.size);
    if (parameter.alignment != 1) put(" align {}", parameter.alignment);
    for (const Field& field : parameter.fields) {
      put(" field {} {} {}", field.offset, field.count, gantry::name_of(field.dtype));
    }
    if (parameter.hidden != GANTRY_HIDDEN_NONE) {
      put(" hidden {} {}", kHiddenNames[parameter.hidden], parameter.hidden_index);
    }
    if (parameter.opaque != GANTRY_OPAQUE_NONE) put(" opaque {}", kOpaqueNames[parameter.opaque]);
    put("\n");
  }

  void print_definitions(std::span<const Value> values) {
    const char* separator = "";
    for (const Value value : values) {
      spellings_[index_of(value)] = fmt::format("%{}", next_number_++);
      put("{}{}:{}", std::exchange(separator, ", "), spellings_[index_of(value)],
          name_of(function_->type_of(value)));
    }
  }

  void print_uses(std::span<const Value> values) {
    const char* separator = " ";
    for (const Value value : values) {
      put("{}{}", std::exchange(separator, ", "), spellings_[index_of(value)]);
    }
  }

  void open_block(const Block& block) {
    if (!block.parameters.empty()) {
      put(" (");
      print_definitions(block.parameters);
      put(")");
    }
    put(" {{\n");
    ++depth_;
  }

  void close_block(const Block& block) {
    for (const Instruction& instruction : block.instructions) print_instruction(instruction);
    if (!block.yields.empty()) {
      indent();
      put("yield");
      print_uses(block.yields);
      put("\n");
    }
    --depth_;
    indent();
    put("}}");
  }

  void print_instruction(const Instruction& instruction) {
    if (instruction.op == Op::Constant) {
      const Value result = instruction.result();
      spellings_[index_of(result)] =
          literal_text(function_->type_of(result), instruction.immediate);
      return;
    }
    indent();
    print_definitions(instruction.results);
    put("{}{}", instruction.results.empty() ? "" : " = ", name_of(instruction.op));
    if (instruction.no_signed_wrap) put(" nsw");
    if (instruction.is_volatile) put(" volatile");
    print_attributes(instruction);
    print_uses(instruction.operands);
    if (instruction.op == Op::Load || instruction.op == Op::Store) {
      put(" align {}", instruction.immediate);
    }
    print_location(instruction.location);
    print_blocks(instruction);
    put("\n");
  }

  void print_attributes(const Instruction& instruction) {
    const Op op = instruction.op;
    if (op == Op::Builtin) put(" {}", in_quotes(instruction.name));
    if (op == Op::Atomic) put(" {}", kAtomicNames.at(instruction.index));
    if (op == Op::Fence || op == Op::Barrier) put(" {}", kScopeNames.at(instruction.index));
    if (op == Op::Loop && instruction.index != 0) put(" unroll {}", instruction.index);
    if (has_numeric_index(op)) put(" {}", instruction.index);
    if (op == Op::Argument && instruction.immediate != 0) put(" at {}", instruction.immediate);
  }

  void print_blocks(const Instruction& instruction) {
    for (std::size_t i = 0; i < instruction.blocks.size(); ++i) {
      const Block& block = instruction.blocks[i];
      if (i < instruction.cases.size()) {
        put(" case");
        for (const std::uint64_t label : instruction.cases[i]) put(" {}", label);
      } else if (instruction.op != Op::Loop && i + 1 == instruction.blocks.size()) {
        const bool is_empty =
            block.yields.empty() &&
            std::ranges::all_of(block.instructions, [](const Instruction& nested) {
              return nested.op == Op::Constant;
            });
        if (is_empty) return;
        put(" else");
      }
      open_block(block);
      close_block(block);
    }
  }

  const Module& module_;
  Locations locations_;
  std::string text_;
  unsigned depth_ = 0;
  const Function* function_ = nullptr;
  std::vector<std::string> spellings_;  // Of each value.
  std::size_t next_number_ = 0;
};

}  // namespace

std::string_view name_of(Op op) { return kOpNames.at(static_cast<std::size_t>(op)); }

std::string_view name_of(Type type) { return kTypeNames.at(static_cast<std::size_t>(type)); }

std::string describe(const Module& module, Location location) {
  return fmt::format("{}:{}:{}", module.file_of(location), location.line, location.column);
}

std::string to_text(const Module& module, Locations locations) {
  return TextPrinter(module, locations).print();
}

}  // namespace gantry::ir
