// Random expressions over the places that are in scope.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "dice.hpp"
#include "type.hpp"

namespace gantry::random {

enum class Use : std::uint8_t {
  Write,
  Read,
  Uniform,  // Read only, and the same for all work-items of a group that are at one point.
};

// Something that holds a value.
struct Place {
  std::string form;  // As in "v3" or "a2[$x % 5]".
  Type type;
  Use use = Use::Write;
};

Type any_integer(Dice& dice, unsigned width);
Type any_type(Dice& dice);
// As in "zx" or "s0a3".
std::string swizzle(const std::vector<unsigned>& components, unsigned width);

class Expressions {
 public:
  // If `uniform`, all work-items of a group agree on each result.
  Expressions(Dice& dice, const std::vector<Place>& places, bool uniform)
      : dice_(dice), places_(places), uniform_(uniform) {}

  // Fills the holes of a form, as forms.hpp lists them, with expressions of at most `depth` levels.
  std::string fill(std::string_view form, Type type, int depth);

 private:
  // The types that a form's holes leave open, chosen once so that all its holes agree.
  struct Choices {
    Type wanted, integer, real, vector;
  };

  std::string expression(Type type, int depth);
  std::string condition(int depth);
  std::string hole(char letter, const Choices& choices, int depth);
  Type type_of_hole(char capital, const Choices& choices);
  std::string leaf(Type type);
  std::string index();
  std::string literal(Type type);
  std::string parts(Type type, int depth);
  std::string adapt(std::string value, Type from, Type to);
  std::string components(unsigned count, unsigned width);
  bool may_use(std::string_view form) const;
  bool may_use(const Place& place) const { return !uniform_ || place.use == Use::Uniform; }

  Dice& dice_;
  const std::vector<Place>& places_;
  bool uniform_;
};

}  // namespace gantry::random
