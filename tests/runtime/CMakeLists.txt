gantry_add_test(runtime
  arguments_test.cpp
  c_api_test.cpp
  compiler_call_test.cpp
  fixture.cpp
  graph_test.cpp
  interop_test.cpp
  launch_test.cpp
  operations_test.cpp
  pool_test.cpp
  queues_test.cpp
  staging_test.cpp)
target_include_directories(gantry-test-runtime PRIVATE . ..)
target_link_libraries(gantry-test-runtime PRIVATE gantry::gantry)
target_precompile_headers(gantry-test-runtime PRIVATE <gmock/gmock.h> <gantry/gantry.hpp>)

gantry_add_test_plugin(runtime mock mock/plugin.cpp)
gantry_add_test_plugin(runtime portable mock/portable.cpp)
foreach(target gantry-fixture-mock gantry-fixture-portable)
  target_include_directories(${target} PRIVATE .)
  target_link_libraries(${target} PRIVATE fmt::fmt Threads::Threads)
endforeach()

# The mock behaves as a discrete GPU does, so the device tier covers those paths with no GPU.
file(GENERATE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/mock.yaml"
  CONTENT "plugin_dirs: ['$<TARGET_FILE_DIR:gantry-fixture-mock>']\n")
add_test(NAME conformance-mock
  COMMAND gantry-test-conformance --gtest_brief=1 --gtest_filter=Device*)
set_tests_properties(conformance-mock PROPERTIES ENVIRONMENT
  "GANTRY_CONFIG=${CMAKE_CURRENT_BINARY_DIR}/mock.yaml;GANTRY_TEST_BACKENDS=mock;GANTRY_REQUIRE_BACKENDS=mock")
