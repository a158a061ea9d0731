// The part of Indices that reads conditions and counts loops.
#include "fusion/indices.hpp"

namespace gantry::fusion {
namespace {

using ir::Op;

// Conditions share their parts, so following them without end could take exponential time.
constexpr unsigned kDeepestCondition = 8;
constexpr Wide kFar = Wide{1} << 66;

bool compares_integers(Op op) { return op >= Op::Equal && op <= Op::UnsignedLessEqual; }
bool is_signed_comparison(Op op) { return op <= Op::SignedLessEqual; }
bool is_strict(Op op) { return op == Op::SignedLess || op == Op::UnsignedLess; }

// Those of the `possible` differences at which a comparison gives `holds`, if they form an
// interval.
std::optional<Interval> differences_for(Op op, bool holds, Interval possible) {
  if (op == Op::Equal || op == Op::NotEqual) {
    if (holds == (op == Op::Equal)) return Interval{0, 0};
    if (possible.low >= 0) return Interval{1, kFar};
    return possible.high <= 0 ? std::optional(Interval{-kFar, -1}) : std::nullopt;
  }
  const Wide highest = is_strict(op) ? -1 : 0;
  return holds ? Interval{-kFar, highest} : Interval{highest + 1, kFar};
}

}  // namespace

std::optional<Sum> Indices::difference_in(const ir::Instruction& comparison) const {
  const auto& in = comparison.operands;
  if (!compares_integers(comparison.op) || !ir::is_integer(kernel_.type_of(in[0]))) return {};
  const auto left = read(in[0], is_signed_comparison(comparison.op));
  const auto right = read(in[1], is_signed_comparison(comparison.op));
  return left && right ? std::optional(*left - *right) : std::nullopt;
}

std::optional<Verdict> Indices::verdict_on(ir::Value condition) const {
  const std::optional<Sum>& sum = known(condition).sum;
  return sum ? std::optional(Verdict{sum->constant != 0, sum->basis}) : std::nullopt;
}

std::optional<Verdict> Indices::decide(const ir::Instruction& instruction) const {
  const Op op = instruction.op;
  if (op == Op::Constant) return Verdict{.holds = instruction.immediate != 0};
  if (const auto difference = difference_in(instruction)) {
    for (const bool holds : {true, false}) {
      const auto range = differences_for(op, holds, difference->range());
      if (!range) continue;
      if (range->contains(difference->range())) return Verdict{holds, difference->basis};
      if ((*range & difference->range()).count() == 0) return Verdict{!holds, difference->basis};
    }
  }
  if (op != Op::And && op != Op::Or && op != Op::Xor) return std::nullopt;
  const auto left = verdict_on(instruction.operands[0]);
  const auto right = verdict_on(instruction.operands[1]);
  for (const auto& side : {left, right}) {
    if (op != Op::Xor && side && side->holds == (op == Op::Or)) return side;
  }
  if (!left || !right) return std::nullopt;
  return Verdict{op == Op::Xor ? left->holds != right->holds : left->holds,
                 left->basis | right->basis};
}

std::optional<Verdict> Indices::verdict_on_ids(const ir::Instruction& comparison) const {
  const auto difference = difference_in(comparison);
  if (!difference || difference->is_constant() || !difference->terms.front().symbol.is_id()) {
    return std::nullopt;
  }
  return verdict_on(comparison.result());
}

Outcome Indices::outcome_of(ir::Value condition, bool holds, unsigned depth) const {
  if (const auto verdict = verdict_on(condition)) {
    return {.is_exact = verdict->holds == holds, .basis = verdict->basis};
  }
  const ir::Instruction* test = definitions_[condition];
  if (test == nullptr || depth > kDeepestCondition) return {};
  const auto& in = test->operands;
  if (const auto difference = difference_in(*test)) {
    const auto range = differences_for(test->op, holds, difference->range());
    if (!range || difference->is_constant()) return {};
    Outcome outcome{.is_exact = true, .basis = difference->basis};
    outcome.guards.add(*difference, *range);
    return outcome;
  }
  if (test->op != Op::And && test->op != Op::Or && test->op != Op::Xor) return {};
  // With one side settled, and the whole not, it all turns on the other.
  for (const std::size_t side : {1, 0}) {
    const auto verdict = verdict_on(in[side]);
    if (!verdict) continue;
    const bool flips = test->op == Op::Xor && verdict->holds;
    Outcome outcome = outcome_of(in[1 - side], holds != flips, depth + 1);
    outcome.basis |= verdict->basis;
    outcome.guards.rest_on(verdict->basis);
    return outcome;
  }
  if (test->op != (holds ? Op::And : Op::Or)) return {};
  Outcome both = outcome_of(in[0], holds, depth + 1);
  const Outcome second = outcome_of(in[1], holds, depth + 1);
  both.guards.add(second.guards);
  both.is_exact = both.is_exact && second.is_exact;
  both.basis |= second.basis;
  return both;
}

const Counter* Indices::counter_of(const ir::Instruction& loop) const {
  const auto found = counters_.find(&loop);
  return found == counters_.end() ? nullptr : &found->second;
}

void Indices::visit_loop(const ir::Instruction& loop) {
  const ir::Block& body = loop.blocks.front();
  const auto exits = ir::exits_of(loop);
  // The end and the step may be worked out inside the loop.
  for (const ir::Instruction& instruction : body.instructions) learn(instruction);
  const auto counter = exits.empty() ? std::nullopt : find_counter(loop, *exits.front());
  const auto bound_counter = [&](Wide overshoot) {
    const Interval range{counter->first.range().low, counter->end.range().high - 1 + overshoot};
    const Basis basis = counter->first.basis | counter->end.basis | counter->step.basis;
    const Interval whole = overshoot == 0 ? range : range | counter->first.range();
    known_[ir::index_of(counter->value)] = {
        Sum{.terms = {{Symbol::of(counter->value), 1, whole}}, .basis = basis}, true};
  };
  if (counter) bound_counter(counter->step.range().high);
  for (const ir::Instruction& instruction : body.instructions) {
    visit(instruction);
    if (counter && &instruction == exits.front()) bound_counter(0);
  }
  if (counter) counters_.emplace(&loop, *counter);
}

std::optional<Counter> Indices::find_counter(const ir::Instruction& loop,
                                             const ir::Instruction& exit) const {
  const ir::Instruction* test = definitions_[exit.operands[0]];
  if (test == nullptr || test->op < Op::SignedLess || test->op > Op::UnsignedLessEqual) return {};
  const bool is_signed = is_signed_comparison(test->op);
  const ir::Type type = kernel_.type_of(test->operands[0]);
  const auto limit = ir::is_integer(type) ? read(test->operands[0], is_signed) : std::nullopt;
  const ir::Block& body = loop.blocks.front();
  for (std::size_t i = 0; limit && i < body.parameters.size(); ++i) {
    const ir::Value value = body.parameters[i];
    if (kernel_.type_of(value) != type) continue;
    const Sum lead = wrapping(test->operands[1]) - unknown(value);
    Counter counter{.value = value,
                    .first = as_signed(loop.operands[i]),
                    .end = *limit - lead + (is_strict(test->op) ? 1 : 0),
                    .step = wrapping(body.yields[i]) - unknown(value)};
    // Neither the counter nor what is tested may wrap.
    const Interval reach = counter.first.range() | (counter.end + counter.step + -1).range();
    const Interval allowed{is_signed ? signed_range(type).low : 0, signed_range(type).high};
    if (counter.step.range().low <= 0 || !signed_range(type).contains(reach) ||
        !allowed.contains(Interval{counter.first.range().low, reach.high} + lead.range()) ||
        counter.first.range().low >= counter.end.range().high) {
      continue;
    }
    Wide span = (counter.end - counter.first).range().high;
    for (const Term& term : counter.end.terms) {
      const auto ceilings = ceilings_.find(term.symbol);
      if (ceilings == ceilings_.end() || term.coefficient != 1) continue;
      for (const Sum& ceiling : ceilings->second) {
        const Sum end = counter.end - Sum{.terms = {term}} + ceiling;
        span = std::min(span, (end - counter.first).range().high);
      }
    }
    counter.most_trips = ceil_divide(std::max<Wide>(span, 0), counter.step.range().low);
    return counter;
  }
  return std::nullopt;
}

}  // namespace gantry::fusion
