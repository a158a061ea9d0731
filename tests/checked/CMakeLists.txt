gantry_add_test(checked checked_test.cpp)
target_link_libraries(gantry-test-checked PRIVATE gantry-conformance-harness)
add_dependencies(gantry-test-checked gantry-plugins)
gantry_add_test_data(kernels checked)
