// A scan as steps of a plan, for the operations that are built on it.
#pragma once

#include "reduce/reduce.hpp"

namespace gantry::library {

enum class Scanning : bool { Inclusive, Exclusive };

// `out` may be `in`.
void scan(const Reducer& reducer, Scanning scanning, TypedMemory out, TypedMemory in,
          const AxisSplit& shape);

}  // namespace gantry::library
