#include <algorithm>

#include "function.hpp"

namespace gantry::frontend {
namespace {

// After this many early exits, each nested in the last one's `else`, a flag starts a new run.
constexpr unsigned kMaxNestedExits = 4;

constexpr std::uint64_t kMaxCaseRange = 1024;

// The statements of a block, or else the one statement, or none for null.
std::vector<const Stmt*> statements_in(const Stmt* statement) {
  if (statement == nullptr) return {};
  const auto* block = dyn_cast<clang::CompoundStmt>(statement);
  if (block == nullptr) return {statement};
  return {block->body_begin(), block->body_end()};
}

// A statement without its labels and attributes.
const Stmt* undecorated(const Stmt* statement) {
  while (true) {
    if (const auto* labelled = dyn_cast<clang::LabelStmt>(statement)) {
      statement = labelled->getSubStmt();
    } else if (const auto* attributed = dyn_cast<clang::AttributedStmt>(statement)) {
      statement = attributed->getSubStmt();
    } else {
      return statement;
    }
  }
}

// What `#pragma unroll` or opencl_unroll_hint asks of a loop; see ir::Op::Loop.
std::uint32_t unroll_hint_of(const Stmt* statement, const clang::ASTContext& context) {
  const auto* attributed = dyn_cast<clang::AttributedStmt>(statement);
  if (attributed == nullptr) return 0;
  using Hint = clang::LoopHintAttr;
  for (const clang::Attr* attribute : attributed->getAttrs()) {
    if (const auto* hint = dyn_cast<clang::OpenCLUnrollHintAttr>(attribute)) {
      return hint->getUnrollHint() != 0 ? hint->getUnrollHint() : ir::kUnrollFully;
    }
    const auto* hint = dyn_cast<Hint>(attribute);
    if (hint != nullptr && hint->getOption() == Hint::UnrollCount) {
      return hint->getValue()->EvaluateKnownConstInt(context).getLimitedValue(ir::kUnrollFully);
    }
    if (hint != nullptr && hint->getOption() == Hint::Unroll) {
      return hint->getState() == Hint::Disable ? 1 : ir::kUnrollFully;
    }
  }
  return 0;
}

// The one value of a label, or all of a range's.
std::vector<std::uint64_t> values_of(const clang::CaseStmt& label, Type type,
                                     const clang::ASTContext& context) {
  const llvm::APSInt low = label.getLHS()->EvaluateKnownConstInt(context);
  const llvm::APSInt high =
      label.caseStmtIsGNURange() ? label.getRHS()->EvaluateKnownConstInt(context) : low;
  if (llvm::APSInt::compareValues(low, high) > 0)
    fail(label.getEllipsisLoc(), "a case range may not be empty");
  const std::uint64_t first = low.extOrTrunc(64).getZExtValue();
  const std::uint64_t span = high.extOrTrunc(64).getZExtValue() - first;
  if (span >= kMaxCaseRange) {
    fail(label.getEllipsisLoc(),
         "a case range may have at most " + std::to_string(kMaxCaseRange) + " values");
  }
  std::vector<std::uint64_t> values;
  for (std::uint64_t step = 0; step <= span; ++step)
    values.push_back(as_unsigned(type, first + step));
  return values;
}

Flow jumped(Jump jump) {
  Flow flow;
  flow[jump] = true;
  return flow;
}

}  // namespace

FunctionLowering::Exits FunctionLowering::exits_of(Statements statements) {
  Exits all;
  for (const Stmt* statement : statements) {
    const Exits one = exits_of(statement);
    all = {all.possible | one.possible, all.always || one.always};
  }
  return all;
}

FunctionLowering::Exits FunctionLowering::exits_of(const Stmt* statement) {
  if (statement == nullptr || isa<Expr>(statement)) return {};
  if (isa<clang::BreakStmt>(statement)) return {kBreak, true};
  if (isa<clang::ContinueStmt>(statement)) return {kContinue, true};
  if (isa<clang::ReturnStmt>(statement)) return {kReturn, true};
  if (const auto known = exits_.find(statement); known != exits_.end()) return known->second;

  Exits exits =
      exits_of(std::vector<const Stmt*>(statement->child_begin(), statement->child_end()));
  if (const auto* branch = dyn_cast<clang::IfStmt>(statement)) {
    exits.always = exits_of(branch->getThen()).always && exits_of(branch->getElse()).always;
  } else if (isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt>(statement)) {
    exits = {exits.possible & kReturn};
  } else if (isa<clang::SwitchStmt>(statement)) {
    exits = {exits.possible & ~JumpSet{kBreak}};
  }
  return exits_[statement] = exits;
}

Flow FunctionLowering::lower_statement(const Stmt* statement, JumpSet needed) {
  const std::uint32_t hint = unroll_hint_of(statement, context_);
  statement = undecorated(statement);
  const At at(*this, *statement);
  switch (statement->getStmtClass()) {
    case Stmt::NullStmtClass: return {};
    case Stmt::CompoundStmtClass: return lower_sequence(statements_in(statement), needed);
    case Stmt::DeclStmtClass: lower_declarations(*cast<clang::DeclStmt>(statement)); return {};
    case Stmt::IfStmtClass: return lower_if(*cast<clang::IfStmt>(statement), {}, needed);
    case Stmt::SwitchStmtClass: return lower_switch(*cast<clang::SwitchStmt>(statement), needed);
    case Stmt::ForStmtClass: {
      const auto* loop = cast<clang::ForStmt>(statement);
      if (loop->getInit() != nullptr) lower_statement(loop->getInit(), 0);
      return lower_loop(loop->getCond(), loop->getBody(), loop->getInc(), nullptr, hint, needed);
    }
    case Stmt::WhileStmtClass: {
      const auto* loop = cast<clang::WhileStmt>(statement);
      return lower_loop(loop->getCond(), loop->getBody(), nullptr, nullptr, hint, needed);
    }
    case Stmt::DoStmtClass: return lower_do(*cast<clang::DoStmt>(statement), hint, needed);
    case Stmt::BreakStmtClass: return jumped(kBreak);
    case Stmt::ContinueStmtClass: return jumped(kContinue);
    case Stmt::ReturnStmtClass:
      lower_return(cast<clang::ReturnStmt>(statement)->getRetValue());
      return jumped(kReturn);
    case Stmt::GotoStmtClass:
    case Stmt::IndirectGotoStmtClass: fail(where_, "goto is not supported");
    case Stmt::GCCAsmStmtClass: fail(where_, "asm is not supported");
    default:
      if (!isa<Expr>(statement)) fail(where_, "this kind of statement is not supported");
      discard(cast<Expr>(statement));
      return {};
  }
}

// A sequence is cut into segments. Each after the first is skipped if an earlier one jumped, so
// that nesting does not grow with the sequence's length.
Flow FunctionLowering::lower_sequence(Statements statements, JumpSet needed) {
  const auto* last = llvm::find_if(statements, [&](const Stmt* s) { return exits_of(s).always; });
  if (last != statements.end()) statements = {statements.begin(), last + 1};

  Flow flow;
  while (!statements.empty()) {
    const Statements segment = statements.take_front(segment_length(statements));
    statements = statements.drop_front(segment.size());
    const JumpSet wanted = statements.empty() ? needed : kAnyJump;
    flow = unless(flow.any_of(emit_, kAnyJump), flow, wanted,
                  [&] { return lower_segment(segment, wanted); });
  }
  return flow;
}

Flow FunctionLowering::unless(Flag skip, const Flow& so_far, JumpSet needed, const Arm& body) {
  if (skip == Flag{false}) return body();
  const Nested nested = program_.nest_block(where_);
  return emit_branch(emit_, skip, needed, [&] { return so_far; }, body);
}

// An `if` with one arm that always jumps and one that never does. What follows it can join the
// second arm, and needs no flag.
const clang::IfStmt* FunctionLowering::as_early_exit(const Stmt* statement) {
  const auto* branch = dyn_cast<clang::IfStmt>(statement);
  if (branch == nullptr) return nullptr;
  const Exits first = exits_of(branch->getThen());
  const Exits second = exits_of(branch->getElse());
  const bool is_early_exit =
      (first.always && second.possible == 0) || (second.always && first.possible == 0);
  return is_early_exit ? branch : nullptr;
}

// In a segment, only early exits and the last statement can jump.
std::size_t FunctionLowering::segment_length(Statements statements) {
  unsigned early_exits = 0;
  for (std::size_t index = 0; index < statements.size(); ++index) {
    if (exits_of(statements[index]).possible == 0) continue;
    if (as_early_exit(statements[index]) == nullptr || ++early_exits > kMaxNestedExits) {
      return index + 1;
    }
  }
  return statements.size();
}

Flow FunctionLowering::lower_segment(Statements segment, JumpSet needed) {
  Flow flow;
  for (std::size_t index = 0; index < segment.size(); ++index) {
    if (const clang::IfStmt* exit = as_early_exit(segment[index])) {
      const At at(*this, *exit);
      return lower_if(*exit, segment.drop_front(index + 1), needed);
    }
    flow = lower_statement(segment[index], needed);
  }
  return flow;
}

// `rest` is the remainder of a segment, if the statement is an early exit.
Flow FunctionLowering::lower_if(const clang::IfStmt& statement, Statements rest, JumpSet needed) {
  const auto arm = [&](const Stmt* body) -> Arm {
    return [this, body, rest, needed] {
      const Flow flow = body != nullptr ? lower_statement(body, needed) : Flow{};
      return rest.empty() || exits_of(body).always ? flow : lower_segment(rest, needed);
    };
  };
  const Value holds = condition(statement.getCond());
  const Nested nested = program_.nest_block(where_);
  return emit_branch(emit_, holds, needed, arm(statement.getThen()), arm(statement.getElse()));
}

Flow FunctionLowering::lower_do(const clang::DoStmt& loop, std::uint32_t unroll_hint,
                                JumpSet needed) {
  const auto repeats = evaluate_components(*loop.getCond(), context_);
  if (repeats != std::vector<std::uint64_t>{0}) {
    return lower_loop(nullptr, loop.getBody(), nullptr, loop.getCond(), unroll_hint, needed);
  }
  Flow flow;
  flow[kReturn] = lower_statement(loop.getBody(), needed & kReturn)[kReturn];
  return flow;
}

// Every way out is a BreakIf in the loop's own block. Its result says whether it was a `return`.
Flow FunctionLowering::lower_loop(const Expr* test_before, const Stmt* body, const Expr* step,
                                  const Expr* test_after, std::uint32_t unroll_hint,
                                  JumpSet needed) {
  constexpr JumpSet kLeaving = kBreak | kReturn;
  const Nested nested = program_.nest_block(where_);
  const bool reports_return = (needed & exits_of(body).possible & kReturn) != 0;
  const auto leave_if = [&](Flag leaves, Flag returned) {
    if (leaves == Flag{false}) return;
    const Values results = reports_return ? Values{value_of(emit_, returned)} : Values{};
    emit_.break_if(value_of(emit_, leaves), results);
  };
  const auto leave_unless = [&](const Expr* test) {
    if (test != nullptr) leave_if(emit_.logical_not(condition(test)), false);
  };

  const std::vector<const Stmt*> statements = statements_in(body);
  const auto iteration = [&](std::span<const Value>) {
    leave_unless(test_before);
    for (Statements rest = statements; !rest.empty();) {
      // A `continue` skips the rest of the body, so from there on it is one piece.
      const bool may_continue = (exits_of(rest.front()).possible & kContinue) != 0;
      const Statements piece = may_continue ? rest : rest.take_front();
      rest = rest.drop_front(piece.size());
      const Flow flow = lower_sequence(piece, kLeaving);
      const Flag leaves = flow.any_of(emit_, kLeaving);
      leave_if(leaves, flow[kBreak] == Flag{false} ? Flag{true} : flow[kReturn]);
    }
    if (step != nullptr) discard(step);
    leave_unless(test_after);
    return Values{};
  };
  Values results;
  lockstep_.note_loop([&] { results = emit_.loop({}, iteration, unroll_hint); });
  Flow flow;
  if (!results.empty()) flow[kReturn] = results.front();
  return flow;
}

std::vector<FunctionLowering::CaseGroup> FunctionLowering::case_groups(
    const clang::SwitchStmt& statement, Type type) {
  std::vector<CaseGroup> groups;
  llvm::SmallPtrSet<const Stmt*, 16> seen;
  for (const Stmt* child : statements_in(statement.getBody())) {
    while (const auto* label = dyn_cast<clang::SwitchCase>(undecorated(child))) {
      if (groups.empty() || !groups.back().statements.empty()) groups.emplace_back();
      if (const auto* one = dyn_cast<clang::CaseStmt>(label)) {
        llvm::append_range(groups.back().labels, values_of(*one, type, context_));
      } else {
        groups.back().is_default = true;
      }
      seen.insert(label);
      child = label->getSubStmt();
    }
    if (!groups.empty()) groups.back().statements.push_back(child);
  }
  for (const auto* label = statement.getSwitchCaseList(); label != nullptr;
       label = label->getNextSwitchCase()) {
    if (!seen.contains(label)) {
      fail(label->getKeywordLoc(), "a case label inside another statement is not supported");
    }
  }
  return groups;
}

// Groups that fall into each other form a chain, and each chain is one block of the Switch.
Flow FunctionLowering::lower_switch(const clang::SwitchStmt& statement, JumpSet needed) {
  needed &= ~JumpSet{kBreak};
  const Value selector = scalar(statement.getCond());
  const Nested nested = program_.nest_block(where_);
  const std::vector<CaseGroup> groups = case_groups(statement, emit_.type_of(selector));

  ir::Instruction choice{.op = Op::Switch, .operands = {selector}};
  std::vector<Arm> arms;
  Arm otherwise = [] { return Flow{}; };
  for (std::size_t first = 0, end = 1; end <= groups.size(); ++end) {
    if (end < groups.size() && !exits_of(groups[end - 1].statements).always) continue;
    const std::span chain = std::span{groups}.subspan(first, end - first);
    first = end;
    const Arm arm = [=, this] { return lower_chain(selector, chain, needed); };
    if (std::ranges::any_of(chain, &CaseGroup::is_default)) {
      otherwise = arm;
      continue;
    }
    arms.push_back(arm);
    choice.cases.emplace_back();
    for (const CaseGroup& group : chain) llvm::append_range(choice.cases.back(), group.labels);
  }
  arms.push_back(otherwise);
  Flow flow = emit_switch(emit_, std::move(choice), needed, arms);
  flow[kBreak] = false;
  return flow;
}

// Runs each group from the one that `selector` picks, until one jumps. No code is repeated.
Flow FunctionLowering::lower_chain(Value selector, std::span<const CaseGroup> chain,
                                   JumpSet needed) {
  if (chain.size() == 1) return lower_sequence(chain.front().statements, needed);
  const auto position = [&](std::size_t index) { return emit_.constant(Type::I32, index); };
  const auto yielding = [&](std::size_t index) {
    return emit_.block([&] { return Values{position(index)}; });
  };
  ir::Instruction pick{.op = Op::Switch, .operands = {selector}};
  std::size_t default_index = 0;
  for (std::size_t index = 0; index < chain.size(); ++index) {
    if (chain[index].is_default) {
      default_index = index;
    } else {
      pick.cases.push_back(chain[index].labels);
      pick.blocks.push_back(yielding(index));
    }
  }
  pick.blocks.push_back(yielding(default_index));
  const Value entry = emit_.append(std::move(pick), Type::I32);

  Flow flow;
  for (std::size_t index = 0; index < chain.size(); ++index) {
    const bool is_last = index + 1 == chain.size();
    const JumpSet wanted = is_last ? needed : kAnyJump;
    const Flag too_early =
        is_last ? Flag{false} : Flag{emit_.binary(Op::UnsignedLess, position(index), entry)};
    flow = unless(either(emit_, too_early, flow.any_of(emit_, kAnyJump)), flow, wanted,
                  [&] { return lower_sequence(chain[index].statements, wanted); });
  }
  return flow;
}

void FunctionLowering::lower_return(const Expr* result) {
  if (result == nullptr) return;
  if (result_) {
    initialize(*result_, *result);
  } else {
    discard(result);
  }
}

void FunctionLowering::lower_declarations(const clang::DeclStmt& statement) {
  for (const clang::Decl* declaration : statement.decls()) {
    const auto* variable = dyn_cast<clang::VarDecl>(declaration);
    if (variable == nullptr || !variable->hasInit() || is_constant_data(*variable)) continue;
    initialize(place_of_variable(*variable), *variable->getInit());
  }
}

// Runs `({ ... })` up to the expression that is its value, and gives that, or null if it is void.
const Expr* FunctionLowering::lower_all_but_value(const clang::StmtExpr& expression) {
  if (exits_of(expression.getSubStmt()).possible != 0) {
    fail(where_, "a jump out of a statement expression is not supported");
  }
  std::vector<const Stmt*> statements = statements_in(expression.getSubStmt());
  const Expr* result = nullptr;
  if (!expression.getType()->isVoidType()) {
    const Stmt* last = expression.getSubStmt()->getStmtExprResult();
    std::erase(statements, last);
    result = cast<Expr>(undecorated(last));
  }
  lower_sequence(statements, 0);
  return result;
}

}  // namespace gantry::frontend
