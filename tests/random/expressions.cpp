#include "expressions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "forms.hpp"

namespace gantry::random {
namespace {

unsigned any_vector_width(Dice& dice) { return dice.pick({2U, 2U, 2U, 3U, 3U, 4U, 4U, 4U, 8U}); }

Type any_real(Dice& dice, unsigned width) {
  return {Kind::Real, dice.pick({32U, 32U, 64U}), width};
}

std::vector<std::string> words_of(std::string_view text) {
  std::istringstream words{std::string(text)};
  return {std::istream_iterator<std::string>(words), {}};
}

// Converts between types of one width, by steps that no value can leave undefined.
std::string convert(const std::string& value, Type from, Type to) {
  if (from == to) return value;
  if (from.is_real()) {
    return fmt::format("convert_{}{}({})", to.name(), to.is_real() ? "" : "_sat", value);
  }
  if (to.is_real()) {
    return fmt::format("(convert_{}({}) * ({})0.125f)", to.name(),
                       convert(value, from, {Kind::Signed, 8, to.width}), to.element().name());
  }
  if (to.kind == Kind::Signed && to.bits <= from.bits) {
    return fmt::format("as_{}({})", to.name(), convert(value, from, to.with_kind(Kind::Unsigned)));
  }
  return fmt::format(fmt::runtime(to.is_vector() ? "convert_{}({})" : "({}){}"), to.name(), value);
}

}  // namespace

Type any_integer(Dice& dice, unsigned width) {
  return {dice.pick({Kind::Signed, Kind::Unsigned}), dice.pick({8U, 16U, 32U, 32U, 64U}), width};
}

Type any_type(Dice& dice) {
  unsigned width = dice.one_in(4) ? any_vector_width(dice) : 1;
  if (dice.one_in(100)) width = 16;
  return dice.one_in(6) ? any_real(dice, width) : any_integer(dice, width);
}

std::string swizzle(const std::vector<unsigned>& components, unsigned width) {
  const bool has_letters = width <= 4;
  std::string text = has_letters ? "" : "s";
  for (const unsigned index : components)
    text += (has_letters ? "xyzw" : "0123456789abcdef")[index];
  return text;
}

std::string Expressions::fill(std::string_view form, Type type, int depth) {
  const Choices choices{type, any_integer(dice_, type.width), any_real(dice_, type.width),
                        type.with_width(any_vector_width(dice_))};
  std::string text;
  for (std::size_t at = 0; at < form.size(); ++at) {
    if (form[at] == '$') {
      text += hole(form[++at], choices, depth);
    } else if (form[at] == '`') {
      const std::size_t end = form.find('`', at + 1);
      text += fill(dice_.pick(words_of(form.substr(at + 1, end - at - 1))), type, depth);
      at = end;
    } else {
      text += form[at];
    }
  }
  return text;
}

std::string Expressions::expression(Type type, int depth) {
  if (depth <= 0 || dice_.one_in(5)) return leaf(type);
  const std::string_view form = dice_.pick(forms_of(type));
  return may_use(form) ? fill(form, type, depth - 1) : leaf(type);
}

std::string Expressions::condition(int depth) {
  if (depth <= 0) return fill("($x % 3 != 1)", kUint, 0);
  return fill(dice_.pick(condition_forms()), kUint, depth - 1);
}

bool Expressions::may_use(std::string_view form) const {
  return !uniform_ || form.find("_id(") == std::string_view::npos;
}

std::string Expressions::hole(char letter, const Choices& choices, int depth) {
  const Type type = choices.wanted;
  switch (letter) {
    case 'c': return condition(depth);
    case 'k': return literal(type);
    case 'x': return index();
    case 'd': return std::to_string(dice_.between(1, 9));
    case 'h': return std::to_string(type.bits / 2);
    case 'w': return type.suffix();
    case 'r': return dice_.pick({"", "", "_rte", "_rtz", "_rtp", "_rtn"});
    case 'z': return components(type.width, choices.vector.width);
    case ',': return parts(type, depth);
    case '=': return type.is_promoted() ? "(" + type.name() + ")" : "";
    case '^': return type.is_promoted() ? "(uint)" : "";
    default:
      if (letter <= 'Z') return type_of_hole(letter, choices).name();
      return expression(type_of_hole(static_cast<char>(letter - 'a' + 'A'), choices), depth);
  }
}

Type Expressions::type_of_hole(char capital, const Choices& choices) {
  const Type type = choices.wanted;
  switch (capital) {
    case 'T': return type;
    case 'E': return type.element();
    case 'I': return kUint;
    case 'S': return type.with_kind(Kind::Signed);
    case 'U': return type.with_kind(Kind::Unsigned);
    case 'B': return {Kind::Signed, 8, type.width};
    case 'N': return type.with_bits(type.bits / 2);
    case 'M': return {Kind::Unsigned, type.bits / 2, type.width};
    case 'V': return choices.vector;
    case 'O': return choices.integer;
    case 'F': return choices.real;
    case 'A': return any_type(dice_);
    case 'P': return {Kind::Signed, choices.integer.bits, choices.vector.width};
    case 'L': return type.with_width(2 * type.width);
    default: throw std::logic_error(fmt::format("a form has the unknown hole ${}", capital));
  }
}

// Of a few draws, takes the first of the right type, or else the latest declared.
std::string Expressions::leaf(Type type) {
  const Place* chosen = nullptr;
  for (int draw = 0; draw < 4 && (chosen == nullptr || chosen->type != type); ++draw) {
    const Place& place = places_[dice_.below(places_.size())];
    if (!may_use(place)) continue;
    if (chosen == nullptr || place.type == type || (draw < 2 && &place > chosen)) chosen = &place;
  }
  if (chosen == nullptr) return adapt(index(), kUint, type);
  if (dice_.one_in(10)) return literal(type);
  return adapt(fill(chosen->form, chosen->type, 0), chosen->type, type);
}

std::string Expressions::index() {
  std::vector<Place> plain = places_;
  std::erase_if(plain, [&](const Place& place) {
    return !may_use(place) || place.type.is_real() || place.type.is_vector() ||
           place.form.find_first_of("$`") != std::string::npos;
  });
  const Place place = dice_.pick(plain);
  return convert(place.form, place.type, kUint);
}

std::string Expressions::literal(Type type) {
  if (type.is_vector()) {
    std::string text = "(" + type.name() + ")(" + literal(type.element());
    for (unsigned i = 1; i < type.width; ++i) text += ", " + literal(type.element());
    return text + ")";
  }
  if (type.is_real()) {
    return fmt::format("({:.3f}{})", dice_.below(513) / 8.0 - 32, type.bits == 32 ? "f" : "");
  }
  const unsigned unused = 64 - type.bits;
  const std::uint64_t bits = dice_.awkward_bits(type.bits) << unused;
  if (type.kind == Kind::Unsigned) return fmt::format("({}){:#x}", type.name(), bits >> unused);
  const std::int64_t value = static_cast<std::int64_t>(bits) >> unused;
  return value == INT64_MIN ? "LONG_MIN" : fmt::format("({}){}", type.name(), value);
}

std::string Expressions::parts(Type type, int depth) {
  std::string text;
  for (unsigned left = type.width; left > 0;) {
    const unsigned width = std::min({dice_.pick({1U, 1U, 2U, 3U, 4U}), left, type.width - 1});
    if (!text.empty()) text += ", ";
    text += expression(type.with_width(width), depth);
    left -= width;
  }
  return text;
}

std::string Expressions::adapt(std::string value, Type from, Type to) {
  if (from.is_vector() && from.width != to.width) {
    value = fmt::format("({}).{}", value, components(to.width, from.width));
  } else if (from.width != to.width) {
    // Components that all agreed would hide a mix-up between them.
    const Type spread = from.is_real() ? kUint : from;
    value = fmt::format("(({})({}) ^ {})", spread.with_width(to.width).name(),
                        convert(value, from, spread), literal(spread.with_width(to.width)));
    from = spread;
  }
  return convert(value, from.with_width(to.width), to);
}

std::string Expressions::components(unsigned count, unsigned width) {
  std::vector<unsigned> chosen(count);
  for (unsigned& component : chosen) component = dice_.below(width);
  return swizzle(chosen, width);
}

}  // namespace gantry::random
