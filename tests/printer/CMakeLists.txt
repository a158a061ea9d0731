gantry_add_test(printer lowering_test.cpp random_kernels_test.cpp)
target_include_directories(gantry-test-printer PRIVATE ..)
target_link_libraries(gantry-test-printer PRIVATE gantry::gantry gantry::ir_testing)
add_dependencies(gantry-test-printer gantry-plugins)

gantry_add_test_plugin(printer ir-text ir_text_plugin.cpp)
target_link_libraries(gantry-fixture-ir-text PRIVATE gantry::ir)
