gantry_add_test(fusion
  random_graphs_test.cpp
  rewrites_test.cpp
  stages.cpp
)
target_link_libraries(gantry-test-fusion PRIVATE gantry-conformance-harness)
target_precompile_headers(gantry-test-fusion PRIVATE <gmock/gmock.h> <gantry/gantry.hpp>)
add_dependencies(gantry-test-fusion gantry-plugins)
gantry_add_test_data(kernels fusion)
