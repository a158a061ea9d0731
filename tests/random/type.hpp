// The scalar and vector types of OpenCL C.
#pragma once

#include <bit>
#include <cstdint>
#include <string>

namespace gantry::random {

enum class Kind : std::uint8_t { Signed, Unsigned, Real };

struct Type {
  Kind kind = Kind::Unsigned;
  unsigned bits = 32;
  unsigned width = 1;

  bool operator==(const Type&) const = default;

  bool is_real() const { return kind == Kind::Real; }
  bool is_vector() const { return width > 1; }
  // Whether C computes with it as an int.
  bool is_promoted() const { return width == 1 && bits < 32; }

  Type with_kind(Kind other) const { return {other, bits, width}; }
  Type with_bits(unsigned other) const { return {kind, other, width}; }
  Type with_width(unsigned other) const { return {kind, bits, other}; }
  Type element() const { return with_width(1); }

  std::string suffix() const { return is_vector() ? std::to_string(width) : ""; }
  std::string name() const {
    if (is_real()) return (bits == 32 ? "float" : "double") + suffix();
    constexpr const char* kIntegers[] = {"char", "short", "int", "long"};
    return (kind == Kind::Unsigned ? "u" : "") + (kIntegers[std::countr_zero(bits / 8)] + suffix());
  }
};

inline constexpr Type kUint{Kind::Unsigned, 32};
inline constexpr Type kUchar{Kind::Unsigned, 8};

}  // namespace gantry::random
