#include "gantry/ir/print/printer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "print/expressions.hpp"

namespace gantry::ir {
namespace {

class StatementPrinter {
 public:
  StatementPrinter(const Function& kernel, const Dialect& dialect)
      : kernel_(kernel), dialect_(dialect), expressions_(kernel, dialect) {}

  std::string print() && {
    text_ = dialect_.heading();
    print_block(kernel_.body, {});
    return std::move(text_) + "}\n";
  }

 private:
  // `targets` take what the block yields. In a loop's block, `exits` take what a BreakIf gives.
  void print_block(const Block& block, std::span<const Value> targets,
                   std::span<const Value> exits = {}) {
    ++depth_;
    for (const Instruction& instruction : block.instructions) print_instruction(instruction, exits);
    std::vector<Operand> yields = expressions_.operands(block.yields);
    // A loop's parameters may trade places, so those are read before any is assigned.
    for (Operand& yielded : yields) {
      if (std::ranges::find(block.parameters, yielded.value) == block.parameters.end()) continue;
      yielded.text = temporary(dialect_.declared_type(yielded.type), yielded.text);
    }
    assign(targets, yields);
    --depth_;
  }

  void print_instruction(const Instruction& instruction, std::span<const Value> exits) {
    switch (instruction.op) {
      case Op::Constant: return;
      case Op::Load: return print_load(instruction);
      case Op::Store: return print_store(instruction);
      case Op::Fence: return line("{};", dialect_.fence(instruction.index));
      case Op::Barrier: return line("{};", dialect_.barrier(instruction.index));
      case Op::If: return print_if(instruction);
      case Op::Switch: return print_switch(instruction);
      case Op::Loop: return print_loop(instruction);
      case Op::BreakIf: return print_break(instruction, exits);
      default: break;
    }
    if (!instruction.results.empty()) {
      return define(instruction.result(), expressions_.of(instruction));
    }
    line("{};", dialect_.builtin(instruction.name, expressions_.operands(instruction.operands)));
  }

  Access access_of(const Instruction& instruction, std::span<const Value> values) const {
    return {.pointer = expressions_.operand(instruction.operands.front()),
            .type = kernel_.type_of(values.front()),
            .count = static_cast<unsigned>(values.size()),
            .is_volatile = instruction.is_volatile};
  }

  void print_load(const Instruction& load) {
    const Access access = access_of(load, load.results);
    if (access.count == 1) return define(load.result(), dialect_.load(access));
    const std::string vector =
        temporary(dialect_.vector_type_name(access.type, access.count), dialect_.load(access));
    for (unsigned i = 0; i < access.count; ++i) define(load.results[i], vector + '.' + "xyzw"[i]);
  }

  void print_store(const Instruction& store) {
    const std::span<const Value> values = moved_values(store);
    line("{};", dialect_.store(access_of(store, values), expressions_.operands(values)));
  }

  void print_if(const Instruction& branch) {
    declare(branch.results);
    line("if ({}) {{", text_of(branch.operands.front()));
    print_block(branch.blocks[0], branch.results);
    if (branch.blocks[1] != Block{}) {
      line("}} else {{");
      print_block(branch.blocks[1], branch.results);
    }
    line("}}");
  }

  void print_switch(const Instruction& choice) {
    declare(choice.results);
    const Operand selector = expressions_.operand(choice.operands.front());
    const Type type = std::max(selector.type, Type::I32);
    line("switch ({}) {{", dialect_.cast(dialect_.type_name(type), selector.text));
    for (std::size_t i = 0; i < choice.blocks.size(); ++i) {
      if (i + 1 == choice.blocks.size()) {
        line("default:");
      } else {
        for (const std::uint64_t bits : choice.cases[i]) {
          line("case {}:", expressions_.literal(type, as_unsigned(selector.type, bits)));
        }
      }
      line("{{");
      print_block(choice.blocks[i], choice.results);
      line("}} break;");
    }
    line("}}");
  }

  void print_loop(const Instruction& loop) {
    const Block& body = loop.blocks.front();
    declare(loop.results);
    for (std::size_t i = 0; i < body.parameters.size(); ++i) {
      define(body.parameters[i], text_of(loop.operands[i]));
    }
    if (loop.index != 0) line("{}", dialect_.unroll_hint(loop.index));
    line("for (;;) {{");
    print_block(body, body.parameters, loop.results);
    line("}}");
  }

  void print_break(const Instruction& exit, std::span<const Value> results) {
    line("if ({}) {{", text_of(exit.operands.front()));
    ++depth_;
    assign(results, expressions_.operands(std::span(exit.operands).subspan(1)));
    line("break;");
    --depth_;
    line("}}");
  }

  void declare(std::span<const Value> values) {
    for (const Value value : values) line("{} {};", declared_type(value), text_of(value));
  }
  void define(Value value, std::string_view expression) {
    line("{} {} = {};", declared_type(value), text_of(value), expression);
  }
  void assign(std::span<const Value> targets, Operands values) {
    for (std::size_t i = 0; i < targets.size(); ++i) {
      line("{} = {};", text_of(targets[i]), values[i].text);
    }
  }
  // Gives the name of a new variable that holds `expression`.
  std::string temporary(std::string_view type, std::string_view expression) {
    std::string name = fmt::format("t{}", temporaries_++);
    line("{} {} = {};", type, name, expression);
    return name;
  }

  std::string text_of(Value value) const { return expressions_.operand(value).text; }
  std::string declared_type(Value value) const {
    return dialect_.declared_type(kernel_.type_of(value));
  }

  template <typename... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text_.append(2 * depth_, ' ');
    fmt::format_to(std::back_inserter(text_), format, std::forward<Arguments>(arguments)...);
    text_ += '\n';
  }

  const Function& kernel_;
  const Dialect& dialect_;
  Expressions expressions_;
  std::string text_;
  std::size_t depth_ = 0;
  std::size_t temporaries_ = 0;
};

}  // namespace

std::string print_kernel(const Function& kernel, const Dialect& dialect) {
  return StatementPrinter(kernel, dialect).print();
}

}  // namespace gantry::ir
