gantry_add_test(manual manual_test.cpp)
target_include_directories(gantry-test-manual PRIVATE ..)
target_link_libraries(gantry-test-manual PRIVATE gantry::gantry)
add_dependencies(gantry-test-manual gantry-plugins)
gantry_add_test_data("${PROJECT_SOURCE_DIR}/docs" docs)

# These install and package the build, so they need one that would be shipped.
find_package(Python3 3.9 COMPONENTS Interpreter)
if(NOT Python3_FOUND OR NOT GANTRY_INSTALL OR NOT TARGET gantry-cpu
   OR NOT CMAKE_BUILD_TYPE STREQUAL Release OR CMAKE_CXX_FLAGS MATCHES -fsanitize)
  message(STATUS "Leaving out the tests of the installed package")
  return()
endif()
foreach(part abi debian install snippets)
  add_test(NAME package-${part}
    COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/${part}_test.py")
  set_tests_properties(package-${part} PROPERTIES
    ENVIRONMENT "GANTRY_BUILD_DIR=${PROJECT_BINARY_DIR}")
endforeach()
# These write the build's list of installed files.
set_tests_properties(package-debian package-install package-snippets
  PROPERTIES RESOURCE_LOCK install)
