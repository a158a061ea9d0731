// The dtype of a C++ type, and host arrays as the C API takes them.
#pragma once

#include <bit>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <type_traits>

#include "gantry/c/buffer.h"

namespace gantry {

// The bits of an IEEE binary16 number.
struct Half {
  std::uint16_t bits;
  bool operator==(const Half&) const = default;
};

// Structs and std::byte are untyped.
template <typename T>
consteval gantry_dtype dtype_of() {
  using U = std::remove_cv_t<T>;
  if constexpr (std::is_same_v<U, bool>) {
    return GANTRY_DTYPE_BOOL;
  } else if constexpr (std::is_integral_v<U> && sizeof(U) <= 8) {
    const int is_unsigned = std::is_unsigned_v<U> ? 1 : 0;
    return static_cast<gantry_dtype>(GANTRY_DTYPE_INT8 + 2 * std::countr_zero(sizeof(U)) +
                                     is_unsigned);
  } else {
    if (std::is_same_v<U, Half>) return GANTRY_DTYPE_FLOAT16;
    if (std::is_same_v<U, float>) return GANTRY_DTYPE_FLOAT32;
    if (std::is_same_v<U, double>) return GANTRY_DTYPE_FLOAT64;
    if (std::is_same_v<U, std::complex<float>>) return GANTRY_DTYPE_COMPLEX64;
    if (std::is_same_v<U, std::complex<double>>) return GANTRY_DTYPE_COMPLEX128;
    return GANTRY_DTYPE_NONE;
  }
}

template <typename Array>
using ElementOf = std::remove_pointer_t<decltype(std::data(std::declval<Array&>()))>;

// A vector, array or span of plain values.
template <typename Array>
concept HostArray = std::is_trivially_copyable_v<ElementOf<Array>>;

template <typename Array>
concept WritableHostArray = HostArray<Array> && !std::is_const_v<ElementOf<Array>>;

// One whose elements outlive the expression that names it: not a temporary vector.
template <typename Array>
concept BorrowedHostArray =
    HostArray<Array> && (std::is_lvalue_reference_v<Array> ||
                         std::ranges::enable_borrowed_range<std::remove_cv_t<Array>>);

namespace detail {

template <HostArray Array>
gantry_host_array host_array(Array& array) {
  using Element = ElementOf<Array>;
  return {const_cast<std::remove_cv_t<Element>*>(std::data(array)),
          std::size(array) * sizeof(Element), dtype_of<Element>()};
}

}  // namespace detail
}  // namespace gantry
