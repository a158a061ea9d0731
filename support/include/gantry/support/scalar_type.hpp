// Reaches the elements of a dtype that is known only at run time.
#pragma once

#include <cstdint>

#include "gantry/names.hpp"

namespace gantry::support {

// Calls `visit` with a zero of the dtype's C++ type, or of its parts' if it is complex. Bools and
// untyped data are bytes.
template <typename Visit>
auto with_scalar_type(gantry_dtype dtype, Visit visit) {
  switch (scalar_of(dtype)) {
    case GANTRY_DTYPE_INT8: return visit(std::int8_t{});
    case GANTRY_DTYPE_INT16: return visit(std::int16_t{});
    case GANTRY_DTYPE_UINT16: return visit(std::uint16_t{});
    case GANTRY_DTYPE_INT32: return visit(std::int32_t{});
    case GANTRY_DTYPE_UINT32: return visit(std::uint32_t{});
    case GANTRY_DTYPE_INT64: return visit(std::int64_t{});
    case GANTRY_DTYPE_UINT64: return visit(std::uint64_t{});
    case GANTRY_DTYPE_FLOAT16: return visit(_Float16{});
    case GANTRY_DTYPE_FLOAT32: return visit(float{});
    case GANTRY_DTYPE_FLOAT64: return visit(double{});
    default: return visit(std::uint8_t{});
  }
}

}  // namespace gantry::support
