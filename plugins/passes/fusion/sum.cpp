#include "fusion/sum.hpp"

#include <utility>

namespace gantry::fusion {
namespace {

// What takes a sum's terms to those of a guard.
Wide scale_to_guard(const Sum& sum) {
  return sum.terms.front().coefficient < 0 ? -sum.common_factor() : sum.common_factor();
}

Sum as_guard(const Sum& sum) {
  Sum reduced{.terms = sum.terms, .basis = sum.basis};
  const Wide scale = scale_to_guard(sum);
  for (Term& term : reduced.terms) term.coefficient /= scale;
  return reduced;
}

}  // namespace

Interval signed_range(ir::Type type) {
  const Wide half = Wide{1} << (ir::bit_width(type) - 1);
  return {-half, half - 1};
}

Interval ids_of(Symbol id, const gantry_range& range) {
  const Wide size = range.global[id.index];
  const Wide offset = range.offset[id.index];
  const Wide local = range.local[id.index];
  if (id.kind == Symbol::Kind::GlobalId) return {offset, offset + size - 1};
  return {0, (id.kind == Symbol::Kind::LocalId ? local : size / local) - 1};
}

Sum Sum::of(Symbol symbol, Interval range, Basis basis) {
  if (range.count() == 1) return of(range.low, basis);
  return {.terms = {{symbol, 1, range}}, .basis = basis};
}

Sum Sum::operator+(const Sum& other) const {
  Sum total{.terms = terms, .constant = constant + other.constant, .basis = basis | other.basis};
  for (const Term& term : other.terms) {
    const auto place = std::ranges::lower_bound(total.terms, term.symbol, {}, &Term::symbol);
    if (place == total.terms.end() || place->symbol != term.symbol) {
      total.terms.insert(place, term);
      continue;
    }
    place->coefficient += term.coefficient;
    place->range = place->range & term.range;
    if (place->coefficient == 0) total.terms.erase(place);
  }
  return total;
}

Sum Sum::operator*(Wide factor) const {
  if (factor == 0) return of(0, basis);
  Sum product{.terms = terms, .constant = constant * factor, .basis = basis};
  for (Term& term : product.terms) term.coefficient *= factor;
  return product;
}

const Term* Sum::find(Symbol symbol) const {
  const auto found = std::ranges::find(terms, symbol, &Term::symbol);
  return found == terms.end() ? nullptr : &*found;
}

Interval Sum::range() const { return Guards().range_of(*this); }

Wide Sum::common_factor(Wide start) const {
  for (const Term& term : terms) {
    for (Wide other = magnitude(term.coefficient); other != 0;) {
      start = std::exchange(other, start % other);
    }
  }
  return start;
}

Sum Sum::divided(Wide divisor) const {
  Sum quotient{.terms = terms, .constant = floor_divide(constant, divisor), .basis = basis};
  for (Term& term : quotient.terms) term.coefficient /= divisor;
  return quotient;
}

void Guards::add(const Sum& sum, Interval range) {
  const Wide scale = scale_to_guard(sum);
  range = (range + Interval{-sum.constant, -sum.constant}) * (scale < 0 ? -1 : 1);
  range = {ceil_divide(range.low, magnitude(scale)), floor_divide(range.high, magnitude(scale))};
  const Sum reduced = as_guard(sum);
  const auto same = std::ranges::find(guards_, reduced, &Guard::sum);
  if (same == guards_.end()) {
    guards_.push_back({reduced, range});
  } else {
    same->range = same->range & range;
    same->sum.basis |= sum.basis;
  }
}

void Guards::add(const Guards& others) {
  for (const Guard& guard : others.guards_) add(guard.sum, guard.range);
}

void Guards::rest_on(Basis basis) {
  for (Guard& guard : guards_) guard.sum.basis |= basis;
}

Interval Guards::range_of(Symbol symbol, Interval range) const {
  for (const Guard& guard : guards_) {
    if (guard.sum.terms.size() == 1 && guard.sum.find(symbol)) return range & guard.range;
  }
  return range;
}

Interval Guards::range_of(const Sum& sum) const {
  Interval range;
  for (const Term& term : sum.terms) {
    range = range + range_of(term.symbol, term.range) * term.coefficient;
  }
  if (sum.terms.size() > 1 && !guards_.empty()) {
    const auto same = std::ranges::find(guards_, as_guard(sum), &Guard::sum);
    if (same != guards_.end()) range = range & (same->range * scale_to_guard(sum));
  }
  return range + Interval{sum.constant, sum.constant};
}

bool Guards::imply(const Guards& others) const {
  return std::ranges::all_of(others.guards_, [this](const Guard& guard) {
    return guard.range.contains(range_of(guard.sum));
  });
}

Guards Guards::about(const Sum& sum) const {
  Guards kept = *this;
  std::erase_if(kept.guards_, [&](const Guard& guard) {
    return std::ranges::any_of(guard.sum.terms, [&](const Term& term) {
      return !term.symbol.is_id() && !sum.find(term.symbol);
    });
  });
  return kept;
}

bool Guards::name(Symbol symbol) const {
  return std::ranges::any_of(guards_, [&](const Guard& guard) { return guard.sum.find(symbol); });
}

Basis Guards::basis() const {
  Basis basis = 0;
  for (const Guard& guard : guards_) basis |= guard.sum.basis;
  return basis;
}

std::optional<Division> divide_by_terms(const Sum& sum, Wide divisor, const Guards& guards) {
  const Sum multiples = sum.part([&](const Term& term) { return term.coefficient % divisor == 0; });
  const Sum rest = sum - multiples;
  const Interval range = guards.range_of(rest);
  const Wide carry = floor_divide(range.low, divisor);
  if (carry != floor_divide(range.high, divisor)) return std::nullopt;
  return Division{multiples.divided(divisor) + carry, rest + (-carry * divisor)};
}

}  // namespace gantry::fusion
