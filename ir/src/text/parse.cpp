#include <algorithm>
#include <bit>
#include <unordered_map>

#include "gantry/ir/builder.hpp"
#include "gantry/ir/text.hpp"
#include "gantry/ir/verify.hpp"
#include "gantry/names.hpp"
#include "tokens.hpp"
#include "words.hpp"

namespace gantry::ir {
namespace {

class TextParser {
 public:
  explicit TextParser(std::string_view text) : tokens_(text) {}

  Module parse() {
    Module module;
    while (!tokens_.peek().empty()) {
      if (tokens_.accept("relaxed_math")) {
        module.relaxed_math = true;
      } else if (tokens_.accept("file")) {
        module.files.push_back(tokens_.string());
      } else if (tokens_.accept("constant")) {
        module.constants.push_back(parse_constant());
      } else if (tokens_.accept("report")) {
        module.report_sites.push_back(parse_report_site());
      } else if (!tokens_.accept("\n")) {
        parse_function(module.functions.emplace_back());
      }
    }
    return module;
  }

 private:
  template <typename T>
  void optional_number(std::string_view keyword, T& field) {
    if (tokens_.accept(keyword)) field = tokens_.number<T>();
  }

  Type parse_type() { return tokens_.one_of<Type>(kTypeNames, "a type"); }

  gantry_dtype parse_dtype() {
    for (const auto& [dtype, name] : kDtypeNames) {
      if (tokens_.accept(name)) return dtype;
    }
    tokens_.fail("a dtype");
  }

  Location parse_location() {
    if (!tokens_.accept("@")) return {0, tokens_.line(), 1};
    Location location{.file = tokens_.number<std::uint32_t>()};
    optional_number(":", location.line);
    optional_number(":", location.column);
    return location;
  }

  Constant parse_constant() {
    Constant constant{.name = tokens_.string()};
    optional_number("align", constant.alignment);
    tokens_.expect("bytes");
    while (tokens_.at_digit()) constant.bytes.push_back(tokens_.number<std::uint8_t>());
    return constant;
  }

  ReportSite parse_report_site() {
    ReportSite site{.kind = tokens_.one_of<gantry_report_kind>(kReportKindNames, "a kind"),
                    .message = tokens_.string()};
    optional_number("values", site.value_count);
    site.location = parse_location();
    return site;
  }

  void parse_function(Function& function) {
    function_ = &function;
    values_.clear();
    function.is_kernel = tokens_.accept("kernel");
    if (!function.is_kernel && !tokens_.accept("function")) tokens_.fail("a declaration");
    function.name = tokens_.string();
    if (tokens_.accept("local_size")) {
      for (auto& size : function.required_local_size) size = tokens_.number<std::uint32_t>();
    }
    function.location = parse_location();
    function.body = parse_block();
  }

  Parameter parse_parameter() {
    Parameter parameter;
    parameter.kind = tokens_.one_of<gantry_parameter_kind>(kParameterKindNames, "a kind");
    parameter.name = tokens_.string();
    if (tokens_.accept("type")) parameter.type_name = tokens_.string();
    if (tokens_.accept("dtype")) parameter.dtype = parse_dtype();
    optional_number("width", parameter.vector_width);
    optional_number("size", parameter.size);
    optional_number("align", parameter.alignment);
    while (tokens_.accept("field")) {
      parameter.fields.push_back(
          {tokens_.number<std::uint32_t>(), tokens_.number<std::uint32_t>(), parse_dtype()});
    }
    if (tokens_.accept("hidden")) {
      parameter.hidden = tokens_.one_of<gantry_hidden>(kHiddenNames, "a hidden parameter's role");
      parameter.hidden_index = tokens_.number<std::uint32_t>();
    }
    if (tokens_.accept("opaque")) {
      parameter.opaque = tokens_.one_of<gantry_opaque>(kOpaqueNames, "an image or sampler type");
    }
    return parameter;
  }

  Variable parse_variable() {
    Variable variable;
    variable.pointer_type = parse_type();
    variable.name = tokens_.string();
    optional_number("size", variable.size);
    optional_number("align", variable.alignment);
    variable.location = parse_location();
    return variable;
  }

  std::vector<Value> parse_definitions() {
    std::vector<Value> values;
    do {
      if (!tokens_.peek().starts_with('%') || values_.contains(tokens_.peek())) {
        tokens_.fail("a new value");
      }
      const std::string_view name = tokens_.take();
      tokens_.expect(":");
      values.push_back(values_[name] = function_->new_value(parse_type()));
    } while (tokens_.accept(","));
    return values;
  }

  std::uint64_t parse_bits(Type type) {
    if (!tokens_.peek().starts_with("0x")) {
      if (type == Type::F32) return std::bit_cast<std::uint32_t>(tokens_.number<float>());
      if (type == Type::F64) return std::bit_cast<std::uint64_t>(tokens_.number<double>());
      if (type == Type::F16) tokens_.fail("a half's bits in hex");
    }
    if (tokens_.peek().starts_with('-')) return tokens_.number<std::int64_t>();
    return tokens_.number<std::uint64_t>();
  }

  // A literal becomes a constant at the end of `block`.
  Value parse_use(Block& block) {
    if (tokens_.peek().starts_with('%')) {
      if (!values_.contains(tokens_.peek())) tokens_.fail("a value that has been defined");
      return values_[tokens_.take()];
    }
    Builder builder(*function_, block);
    if (tokens_.accept("true")) return builder.boolean(true);
    if (tokens_.accept("false")) return builder.boolean(false);
    const Type type = parse_type();
    return builder.constant(type, parse_bits(type));
  }

  std::vector<Value> parse_uses(Block& block) {
    const std::string_view next = tokens_.peek();
    const bool any = next.starts_with('%') || next == "true" || next == "false" ||
                     std::ranges::count(kTypeNames, next) != 0;
    std::vector<Value> values;
    if (any) values.push_back(parse_use(block));
    while (any && tokens_.accept(",")) values.push_back(parse_use(block));
    return values;
  }

  Block parse_block() {
    if (depth_++ > kMaxNesting) tokens_.fail("blocks to nest less deeply");
    Block block;
    if (tokens_.accept("(")) {
      block.parameters = parse_definitions();
      tokens_.expect(")");
    }
    tokens_.expect("{");
    while (!tokens_.accept("}")) {
      if (tokens_.accept("parameter")) {
        function_->parameters.push_back(parse_parameter());
      } else if (tokens_.accept("variable")) {
        function_->variables.push_back(parse_variable());
      } else if (tokens_.accept("yield")) {
        block.yields = parse_uses(block);
      } else if (!tokens_.accept("\n")) {
        parse_instruction(block);
      }
    }
    --depth_;
    return block;
  }

  void parse_instruction(Block& block) {
    Instruction instruction;
    if (tokens_.peek().starts_with('%')) {
      instruction.results = parse_definitions();
      tokens_.expect("=");
    }
    instruction.op = tokens_.one_of<Op>(kOpNames, "an operation");
    instruction.no_signed_wrap = tokens_.accept("nsw");
    instruction.is_volatile = tokens_.accept("volatile");
    parse_attributes(instruction);
    instruction.operands = parse_uses(block);
    if (instruction.op == Op::Load || instruction.op == Op::Store) parse_alignment(instruction);
    instruction.location = parse_location();
    parse_blocks(instruction);
    block.instructions.push_back(std::move(instruction));
  }

  void parse_attributes(Instruction& instruction) {
    const Op op = instruction.op;
    if (op == Op::Builtin) instruction.name = tokens_.string();
    if (op == Op::Atomic) {
      instruction.index = tokens_.one_of<std::uint32_t>(kAtomicNames, "an atomic operation");
    }
    if (op == Op::Fence || op == Op::Barrier) {
      instruction.index = tokens_.one_of<std::uint32_t>(kScopeNames, "a memory scope");
    }
    if (has_numeric_index(op)) instruction.index = tokens_.number<std::uint32_t>();
    if (op == Op::Loop) optional_number("unroll", instruction.index);
    if (op == Op::Argument) optional_number("at", instruction.immediate);
  }

  // The default is the size of one scalar.
  void parse_alignment(Instruction& access) {
    const std::vector<Value>& moved = access.op == Op::Load ? access.results : access.operands;
    if (!moved.empty()) access.immediate = byte_size(function_->type_of(moved.back()));
    optional_number("align", access.immediate);
  }

  void parse_blocks(Instruction& instruction) {
    const Op op = instruction.op;
    if (op == Op::If || op == Op::Loop) instruction.blocks.push_back(parse_block());
    while (op == Op::Switch && tokens_.accept("case")) {
      std::vector<std::uint64_t>& labels = instruction.cases.emplace_back();
      while (tokens_.at_digit()) labels.push_back(tokens_.number<std::uint64_t>());
      instruction.blocks.push_back(parse_block());
    }
    if (op == Op::If || op == Op::Switch) {
      instruction.blocks.push_back(tokens_.accept("else") ? parse_block() : Block{});
    }
  }

  Tokens tokens_;
  Function* function_ = nullptr;
  std::unordered_map<std::string_view, Value> values_;
  unsigned depth_ = 0;
};

}  // namespace

Module parse_text(std::string_view text) { return TextParser(text).parse(); }

}  // namespace gantry::ir
