add_subdirectory(testing)

gantry_add_test(ir
  barriers_test.cpp
  coarsen_test.cpp
  forms_test.cpp
  gpu_test.cpp
  manifest_test.cpp
  merge_test.cpp
  prepare_test.cpp
  random_kernels_test.cpp
  simplify_test.cpp
)
target_include_directories(gantry-test-ir PRIVATE ..)
target_link_libraries(gantry-test-ir PRIVATE gantry::ir_testing)
target_precompile_headers(gantry-test-ir PRIVATE <gmock/gmock.h>)
