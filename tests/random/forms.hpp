// The forms that an expression of a given type may take. Each is defined by the standard for all
// values of its operands, and has no side effect.
//
// Every real is a multiple of 1/8 within +-256. A sum of a few products of them is therefore exact,
// fused or not, and each form brings its result back into that set. The sign of a zero is never
// seen.
//
// A form is text with holes. A capital is a type's name, and its lower case an expression of it:
//
//   $T  the type wanted            $E  its element            $I  uint
//   $S  signed, of its size        $U  unsigned, of its size  $B  char, of its width
//   $N  of half its size           $M  the same, unsigned     $V  its element in a vector
//   $O  any integer of its width   $F  any real of its width  $A  any type
//   $P  any signed vector          $L  of twice its width
//
// Other holes:
//
//   $c  a condition                $k  a literal              $x  a cheap uint
//   $d  digits from 1 to 9         $h  half of the bits       $w  the width, if a vector's
//   $r  a rounding mode, or none   $z  a swizzle of $V        $,  the type's width, in parts
//   $=  undoes a promotion to int  $^  promotes to uint       `a b`  one of a and b
#pragma once

#include <string_view>
#include <vector>

#include "type.hpp"

namespace gantry::random {

std::vector<std::string_view> forms_of(Type type);
std::vector<std::string_view> condition_forms();

}  // namespace gantry::random
