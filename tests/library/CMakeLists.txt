gantry_add_test(library
  convert_test.cpp
  library_test.cpp
)
target_link_libraries(gantry-test-library PRIVATE gantry-conformance-harness)
target_precompile_headers(gantry-test-library PRIVATE <gmock/gmock.h> <gantry/gantry.hpp>)
add_dependencies(gantry-test-library gantry-plugins)
