find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_library(gantry-own-cache OBJECT common/own_cache.cpp)
gantry_configure_target(gantry-own-cache)
target_link_libraries(gantry-own-cache PRIVATE gantry::headers)

# gantry_add_test(<name> <source>...): the GoogleTest program gantry-test-<name>. It is installed
# with GANTRY_TEST_COMPONENT, so it finds what it needs relative to its own path.
function(gantry_add_test name)
  set(target gantry-test-${name})
  gantry_add_executable(${target} ${ARGN})
  target_compile_options(${target} PRIVATE -O0)  # Tests take longer to optimise than to run.
  target_link_libraries(${target} PRIVATE gantry-own-cache GTest::gmock GTest::gtest_main fmt::fmt)
  add_test(NAME ${name} COMMAND ${target} --gtest_brief=1)
  install(TARGETS ${target} RUNTIME DESTINATION bin ${GANTRY_TEST_COMPONENT})
endfunction()

# gantry_add_test_plugin(<test> <name> <source>...): the target gantry-fixture-<name>, as <name>.so in
# lib/gantry-tests/<test>/, which no runtime scans unasked.
function(gantry_add_test_plugin test name)
  set(target gantry-fixture-${name})
  set(folder lib/gantry-tests/${test})
  add_library(${target} MODULE ${ARGN})
  gantry_configure_target(${target})
  set_target_properties(${target} PROPERTIES
    PREFIX ""
    OUTPUT_NAME ${name}
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}"
    INSTALL_RPATH "$ORIGIN/../..")
  target_compile_options(${target} PRIVATE -O0)
  target_link_libraries(${target} PRIVATE gantry::headers)
  add_dependencies(gantry-test-${test} ${target})
  install(TARGETS ${target} LIBRARY DESTINATION ${folder} ${GANTRY_TEST_COMPONENT})
endfunction()

add_subdirectory(support)
add_subdirectory(ir)
add_subdirectory(clang)
add_subdirectory(runtime)
add_subdirectory(loading)
add_subdirectory(conformance)
add_subdirectory(library)
add_subdirectory(random)
add_subdirectory(fusion)
add_subdirectory(checked)
add_subdirectory(cpu)
add_subdirectory(cuda)
add_subdirectory(opencl)
add_subdirectory(vulkan)
add_subdirectory(faults)
add_subdirectory(jobs)
add_subdirectory(cli)
add_subdirectory(oct)
add_subdirectory(ahead_of_time)
add_subdirectory(journal)
add_subdirectory(package)
if(GANTRY_BUILD_SANITIZED)
  add_subdirectory(sanitized)
endif()
