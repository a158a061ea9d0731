gantry_add_static_library(gantry-ir
  src/analysis/call_order.cpp
  src/analysis/roots.cpp
  src/analysis/variation.cpp
  src/builder.cpp
  src/serialize.cpp
  src/text/parse.cpp
  src/text/print.cpp
  src/verify.cpp
)
add_library(gantry::ir ALIAS gantry-ir)
target_include_directories(gantry-ir PUBLIC include)
target_link_libraries(gantry-ir PUBLIC gantry::headers fmt::fmt)
