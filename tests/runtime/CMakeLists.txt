set(mock_dir lib/gantry-tests/runtime)

gantry_add_test(runtime
  arguments_test.cpp
  c_api_test.cpp
  fixture.cpp
  interop_test.cpp
  launch_test.cpp
  operations_test.cpp
  queues_test.cpp
  staging_test.cpp)
target_include_directories(gantry-test-runtime PRIVATE . ..)
target_link_libraries(gantry-test-runtime PRIVATE gantry::gantry)
target_compile_definitions(gantry-test-runtime PRIVATE GANTRY_MOCK_DIR="${mock_dir}")
target_precompile_headers(gantry-test-runtime PRIVATE <gmock/gmock.h> <gantry/gantry.hpp>)

# add_mock_plugin(<name> <source>...): <name>.so, in a folder that no runtime scans unasked.
function(add_mock_plugin name)
  set(target gantry-fixture-${name})
  add_library(${target} MODULE ${ARGN})
  gantry_configure_target(${target})
  set_target_properties(${target} PROPERTIES
    PREFIX ""
    OUTPUT_NAME ${name}
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${mock_dir}")
  target_compile_options(${target} PRIVATE -O0)
  target_include_directories(${target} PRIVATE .)
  target_link_libraries(${target} PRIVATE gantry::headers fmt::fmt Threads::Threads)
  add_dependencies(gantry-test-runtime ${target})
  install(TARGETS ${target} LIBRARY DESTINATION ${mock_dir} COMPONENT tests EXCLUDE_FROM_ALL)
endfunction()

add_mock_plugin(mock mock/plugin.cpp)
add_mock_plugin(portable mock/portable.cpp)

# The mock behaves as a discrete GPU does, so the device tier covers those paths with no GPU.
file(GENERATE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/mock.yaml"
  CONTENT "plugin_dirs: ['$<TARGET_FILE_DIR:gantry-fixture-mock>']\n")
add_test(NAME conformance-mock
  COMMAND gantry-test-conformance --gtest_brief=1 --gtest_filter=Device*)
set_tests_properties(conformance-mock PROPERTIES ENVIRONMENT
  "GANTRY_CONFIG=${CMAKE_CURRENT_BINARY_DIR}/mock.yaml;GANTRY_TEST_BACKENDS=mock;GANTRY_REQUIRE_BACKENDS=mock")
