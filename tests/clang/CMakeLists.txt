if(NOT TARGET gantry::clang_frontend)
  return()
endif()

gantry_add_test(clang
  builtins_test.cpp
  control_flow_test.cpp
  diagnostics_test.cpp
  lowering_test.cpp
  maths_test.cpp
  translating.cpp
)
target_include_directories(gantry-test-clang PRIVATE ..)
target_link_libraries(gantry-test-clang PRIVATE gantry::clang_frontend gantry::builtins gantry::ir_testing)
