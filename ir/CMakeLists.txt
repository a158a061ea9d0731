gantry_add_static_library(gantry-ir
  src/analysis/call_order.cpp
  src/analysis/roots.cpp
  src/analysis/variation.cpp
  src/builder.cpp
  src/evaluate.cpp
  src/manifest/bounds.cpp
  src/manifest/manifest.cpp
  src/manifest/polynomial.cpp
  src/passes/dead_code.cpp
  src/passes/folder.cpp
  src/passes/identities.cpp
  src/passes/inline_calls.cpp
  src/passes/link.cpp
  src/passes/private_uses.cpp
  src/passes/promote.cpp
  src/passes/simplify.cpp
  src/passes/slices.cpp
  src/passes/specialize.cpp
  src/passes/uniform_barriers.cpp
  src/passes/unroll.cpp
  src/prepare.cpp
  src/serialize.cpp
  src/text/parse.cpp
  src/text/print.cpp
  src/verify.cpp
)
add_library(gantry::ir ALIAS gantry-ir)
target_include_directories(gantry-ir PUBLIC include)
target_link_libraries(gantry-ir PUBLIC gantry::headers fmt::fmt)
