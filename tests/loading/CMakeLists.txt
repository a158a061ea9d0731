gantry_add_test(loading
  abi_layout.cpp
  choice_test.cpp
  config_test.cpp
  scan_test.cpp)
target_include_directories(gantry-test-loading PRIVATE ..)
target_link_libraries(gantry-test-loading PRIVATE gantry::gantry gantry::support)
target_compile_definitions(gantry-test-loading PRIVATE
  GANTRY_LIBRARY_NAME="$<TARGET_SONAME_FILE_NAME:gantry>")

gantry_add_test_plugin(loading plain plugins/plain.c)
gantry_add_test_plugin(loading fake plugins/fake.cpp)
target_link_libraries(gantry-fixture-fake PRIVATE gantry::support)
foreach(name long_struct missing_dependency missing_symbol no_entry other_abi refuses short_struct)
  gantry_add_test_plugin(loading ${name} plugins/odd.c)
  string(TOUPPER ${name} macro)
  target_compile_definitions(gantry-fixture-${name} PRIVATE ${macro})
endforeach()
add_library(gantry-test-absent SHARED plugins/absent.c)
gantry_configure_target(gantry-test-absent)
target_link_libraries(gantry-fixture-missing_dependency PRIVATE gantry-test-absent)
set_target_properties(gantry-fixture-missing_dependency PROPERTIES SKIP_BUILD_RPATH ON INSTALL_RPATH "")

gantry_add_executable(gantry-test-probe probe.c)
target_link_libraries(gantry-test-probe PRIVATE gantry::gantry)
add_dependencies(gantry-test-loading gantry-test-probe)
install(TARGETS gantry-test-probe RUNTIME DESTINATION bin COMPONENT tests EXCLUDE_FROM_ALL)

set(fixture_dir lib/gantry-tests/loading)
file(GLOB examples CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/configs/*.yaml")
foreach(example IN LISTS examples)
  cmake_path(GET example FILENAME name)
  configure_file("${example}" "${PROJECT_BINARY_DIR}/${fixture_dir}/configs/${name}" COPYONLY)
endforeach()
install(FILES ${examples} DESTINATION ${fixture_dir}/configs COMPONENT tests EXCLUDE_FROM_ALL)
