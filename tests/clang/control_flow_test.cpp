// Jumps become conditions: random programs keep their meaning, and the IR stays tight.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <random>

#include "translating.hpp"

namespace gantry::frontend::test {
namespace {

enum class End : std::uint8_t { Normal, Break, Continue, Return };

// A statement as source and as what it does. The one variable is a hash of the path taken.
struct Statement {
  std::string text;
  std::function<End(std::uint32_t& hash)> run;
};

std::uint32_t stir(std::uint32_t& hash, std::uint32_t mark) {
  hash = hash * 747796405U + mark;
  return hash >> 16;
}

End run_from(const std::vector<Statement>& statements, std::size_t first, std::uint32_t& hash) {
  End end = End::Normal;
  for (std::size_t index = first; index < statements.size() && end == End::Normal; ++index) {
    end = statements[index].run(hash);
  }
  return end;
}

class ProgramMaker {
 public:
  struct Scope {
    int depth = 4;
    bool can_break = false;
    bool can_continue = false;
  };

  explicit ProgramMaker(unsigned seed) : random_(seed) {}

  Statement block(Scope scope, unsigned length) {
    std::vector<Statement> statements;
    std::string text = "{\n";
    for (unsigned index = 0; index < length; ++index) {
      text += statements.emplace_back(statement(scope)).text + "\n";
    }
    return {text + "}", [=](std::uint32_t& hash) { return run_from(statements, 0, hash); }};
  }

 private:
  unsigned below(unsigned limit) { return random_() % limit; }

  Statement statement(Scope scope) {
    --scope.depth;
    switch (scope.depth < 0 ? below(2) : below(7)) {
      case 0: return step();
      case 1: return branch(jump(scope), step());
      case 2:
      case 3: return branch(arm(scope), arm(scope));
      case 4: return loop(scope);
      case 5: return choice(scope);
      default: return branch(step(), arm(scope));
    }
  }

  Statement arm(Scope scope) {
    Statement body = block(scope, below(3));
    if (below(2) == 0) return body;
    const std::vector both = {body, jump(scope)};
    return {"{" + body.text + both[1].text + "}",
            [=](std::uint32_t& hash) { return run_from(both, 0, hash); }};
  }

  Statement step() {
    const unsigned mark = ++marks_;
    return {fmt::format("STIR({});", mark),
            [=](std::uint32_t& hash) { return stir(hash, mark), End::Normal; }};
  }

  Statement jump(Scope scope) {
    if (scope.can_continue && below(3) == 0)
      return {"continue;", [](auto&) { return End::Continue; }};
    if (scope.can_break && below(4) != 0) return {"break;", [](auto&) { return End::Break; }};
    return {"return;", [](auto&) { return End::Return; }};
  }

  Statement branch(const Statement& taken, const Statement& otherwise) {
    const unsigned mark = ++marks_;
    return {fmt::format("if (STIR({}) % 4 == 0) {} else {}", mark, taken.text, otherwise.text),
            [=](std::uint32_t& hash) {
              return (stir(hash, mark) % 4 == 0 ? taken : otherwise).run(hash);
            }};
  }

  Statement loop(Scope scope) {
    const Statement body = block({scope.depth, true, true}, 1 + below(3));
    const unsigned mark = ++marks_;
    const bool is_once = below(4) == 0;
    const std::string text =
        is_once ? fmt::format("do {} while (0);", body.text)
                : fmt::format("for (int i = 0; i < 3; ++i, STIR({})) {}", mark, body.text);
    return {text, [=](std::uint32_t& hash) {
              for (int i = 0; i < 3; ++i, stir(hash, mark)) {
                const End end = body.run(hash);
                if (end == End::Return) return end;
                if (end == End::Break || is_once) break;
              }
              return End::Normal;
            }};
  }

  Statement choice(Scope scope) {
    constexpr unsigned kCases = 4;
    scope.can_break = true;
    const unsigned mark = ++marks_;
    const unsigned default_case = below(kCases + 1);
    std::vector<Statement> cases;
    std::string text = fmt::format("switch (STIR({}) % {}) {{\n", mark, kCases + 1);
    for (unsigned index = 0; index < kCases; ++index) {
      text += index == default_case ? "default: " : fmt::format("case {}: ", index);
      text += cases.emplace_back(arm(scope)).text + "\n";
    }
    return {text + "}", [=](std::uint32_t& hash) {
              const unsigned picked = stir(hash, mark) % (kCases + 1);
              const End end = run_from(cases, picked == kCases ? default_case : picked, hash);
              return end == End::Break ? End::Normal : end;
            }};
  }

  std::mt19937 random_;
  unsigned marks_ = 0;
};

TEST(ControlFlow, RandomProgramsTakeThePathsThatCWould) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    const Statement program = ProgramMaker(seed).block({}, 8);
    const ir::Module kernel = prepared(
        "#define STIR(mark) ((*hash = *hash * 747796405u + mark) >> 16)\n"
        "kernel void k(global uint* hash) " +
        program.text);
    for (std::uint32_t start = 0; start < 200; ++start) {
      std::uint32_t expected = start;
      std::uint32_t actual = start;
      program.run(expected);
      interpret(kernel, std::span(&actual, 1));
      ASSERT_EQ(actual, expected) << "from " << start << " in " << program.text;
    }
  }
}

ir::Module lowered_body(const std::string& body) {
  return translated("kernel void k(global int* o, int n) {" + body + "}").module;
}

std::size_t depth_of(const ir::Block& block) {
  std::size_t deepest = 0;
  for (const ir::Instruction& instruction : block.instructions) {
    for (const ir::Block& nested : instruction.blocks)
      deepest = std::max(deepest, 1 + depth_of(nested));
  }
  return deepest;
}

TEST(ControlFlow, AnEarlyReturnNeedsNoFlag) {
  const ir::Module module = lowered_body("if (n < 0) return; *o = 1;");
  ASSERT_EQ(count_of(module, ir::Op::If), 1);
  const ir::Instruction& guard = module.functions.front().body.instructions.back();
  EXPECT_TRUE(guard.results.empty());
  EXPECT_TRUE(guard.blocks[0].instructions.empty());
}

TEST(ControlFlow, ATopLevelBreakIsAPlainBreakIf) {
  const ir::Module module =
      lowered_body("for (int i = 0; i < n; ++i) { if (o[i]) break; o[i] = 1; }");
  EXPECT_EQ(count_of(module, ir::Op::BreakIf), 2);
  EXPECT_EQ(count_of(module, ir::Op::If), 0);
}

TEST(ControlFlow, AContinueLeavesTheStepUnconditional) {
  const ir::Module module =
      lowered_body("for (int i = 0; i < n; ++i) { if (o[i]) continue; o[i] = 1; }");
  const ir::Block& loop = module.functions.front().body.instructions.back().blocks.front();
  EXPECT_EQ(std::ranges::count(loop.instructions, ir::Op::Add, &ir::Instruction::op), 1);
  EXPECT_EQ(count_of(module, ir::Op::BreakIf), 1);
}

TEST(ControlFlow, ADoWhileZeroIsNoLoop) {
  EXPECT_EQ(count_of(lowered_body("do { if (n) break; *o = 1; } while (0);"), ir::Op::Loop), 0);
}

TEST(ControlFlow, LongRunsOfExitsStayShallowAndLinear) {
  constexpr std::size_t kExits = 2000;
  std::string cases;
  for (std::size_t label = 0; label < kExits; ++label)
    cases += fmt::format("case {}: ++*o;", label);
  for (const std::string& body : {repeated("if (++*o == n) return;", kExits),
                                  repeated("if (n) { if (++*o) return; }", kExits),
                                  "while (n--) {" + repeated("if (++*o) continue;", kExits) + "}",
                                  "switch (n) {" + cases + "}"}) {
    const ir::Function kernel = lowered_body(body).functions.front();
    EXPECT_LT(depth_of(kernel.body), 10);
    EXPECT_LT(kernel.types.size(), 20 * kExits);
  }
}

TEST(ControlFlow, OnlyCheapPrivateOperandsAreEvaluatedWithoutABranch) {
  EXPECT_EQ(
      count_of(lowered_body("*o = n > 0 && (n < 9 || n == 20) ? min(n, 3) : -n;"), ir::Op::If), 0);
  for (const char* operand : {"o[n]", "n++", "9 / n", "v"}) {
    const ir::Module module =
        lowered_body(fmt::format("volatile int v = 1; *o = n && {};", operand));
    EXPECT_EQ(count_of(module, ir::Op::If), 1) << operand;
  }
}

}  // namespace
}  // namespace gantry::frontend::test
