set(fixture_dir lib/gantry-tests/loading)

# add_fixture_plugin(<name> <source>): <name>.so, in a folder that no runtime scans unasked.
function(add_fixture_plugin name source)
  set(target gantry-fixture-${name})
  add_library(${target} MODULE plugins/${source})
  gantry_configure_target(${target})
  set_target_properties(${target} PROPERTIES
    PREFIX ""
    OUTPUT_NAME ${name}
    SKIP_BUILD_RPATH ON
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${fixture_dir}")
  target_link_libraries(${target} PRIVATE gantry::headers)
  add_dependencies(gantry-test-loading ${target})
  install(TARGETS ${target} LIBRARY DESTINATION ${fixture_dir} COMPONENT tests EXCLUDE_FROM_ALL)
endfunction()

gantry_add_test(loading
  abi_layout.cpp
  choice_test.cpp
  config_test.cpp
  scan_test.cpp)
target_link_libraries(gantry-test-loading PRIVATE gantry::gantry gantry::support)
target_compile_definitions(gantry-test-loading PRIVATE
  GANTRY_FIXTURE_DIR="${fixture_dir}"
  GANTRY_LIBRARY_NAME="$<TARGET_SONAME_FILE_NAME:gantry>")

add_fixture_plugin(plain plain.c)
add_fixture_plugin(fake fake.cpp)
target_link_libraries(gantry-fixture-fake PRIVATE gantry::support)
foreach(name long_struct missing_dependency missing_symbol no_entry other_abi refuses short_struct)
  add_fixture_plugin(${name} odd.c)
  string(TOUPPER ${name} macro)
  target_compile_definitions(gantry-fixture-${name} PRIVATE ${macro})
endforeach()
add_library(gantry-test-absent SHARED plugins/absent.c)
gantry_configure_target(gantry-test-absent)
target_link_libraries(gantry-fixture-missing_dependency PRIVATE gantry-test-absent)

gantry_add_executable(gantry-test-probe probe.c)
target_link_libraries(gantry-test-probe PRIVATE gantry::gantry)
add_dependencies(gantry-test-loading gantry-test-probe)
install(TARGETS gantry-test-probe RUNTIME DESTINATION bin COMPONENT tests EXCLUDE_FROM_ALL)

file(GLOB examples CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/configs/*.yaml")
foreach(example IN LISTS examples)
  cmake_path(GET example FILENAME name)
  configure_file("${example}" "${PROJECT_BINARY_DIR}/${fixture_dir}/configs/${name}" COPYONLY)
endforeach()
install(FILES ${examples} DESTINATION ${fixture_dir}/configs COMPONENT tests EXCLUDE_FROM_ALL)
