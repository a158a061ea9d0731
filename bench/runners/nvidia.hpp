// NVIDIA's libraries are opened at run time, so that the benchmarks start without them.
#pragma once

// The name is expanded first, because cuda.h renames functions, as in cuMemAlloc_v2.
#define BENCH_QUOTE(symbol) #symbol
// A member that points to the function `name` of `library`, an earlier member.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is a member's name.
#define BENCH_IMPORT(name) \
  decltype(&::name) name = find_function<decltype(::name)>(library, BENCH_QUOTE(name))
// NOLINTEND(bugprone-macro-parentheses)

#include "gantry/support/shared_library.hpp"

namespace gantry::bench {

template <typename Function>
Function* find_function(const support::SharedLibrary& library, const char* symbol) {
  Function* function = nullptr;
  library.resolve(function, symbol);
  return function;
}

}  // namespace gantry::bench
