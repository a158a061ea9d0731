# The reference interpreter and the generator of random kernels, for any test of a pass or backend.
gantry_add_static_library(gantry-ir-testing
  core_builtins.cpp
  generator.cpp
  interpreter.cpp
  random_values.cpp)
add_library(gantry::ir_testing ALIAS gantry-ir-testing)
target_include_directories(gantry-ir-testing PUBLIC include)
target_link_libraries(gantry-ir-testing PUBLIC gantry::ir)
