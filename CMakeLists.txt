cmake_minimum_required(VERSION 3.25)
project(gantry VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "An embeddable compute runtime: one kernel source, every device")

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(GantryFunctions)
include(GantryTargets)

option(GANTRY_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(GANTRY_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(GANTRY_BUILD_EXAMPLES "Build the examples here, and not against an installed Gantry" OFF)
option(GANTRY_BUILD_PYTHON "Build the Python package, which needs nanobind" OFF)
option(GANTRY_INSTALL "Add the rules that install Gantry" ${PROJECT_IS_TOP_LEVEL})
option(GANTRY_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)

find_package(Threads REQUIRED)
find_package(fmt 9 REQUIRED)

add_subdirectory(support)
add_subdirectory(runtime)
add_subdirectory(ir)
add_subdirectory(plugins)
add_subdirectory(jobs)
add_subdirectory(cli)

# From here on, find_package(gantry) is content with these targets, in a parent project too.
include(CMakePackageConfigHelpers)
file(TOUCH "${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/gantry-config.cmake")
# Within a major version the soname stays, and the C API only grows.
set(GANTRY_VERSION_FILE "${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/gantry-config-version.cmake")
write_basic_package_version_file("${GANTRY_VERSION_FILE}" COMPATIBILITY SameMajorVersion)

if(GANTRY_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(GANTRY_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(GANTRY_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(GANTRY_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()

if(GANTRY_INSTALL)
  include(GantryInstall)
  if(PROJECT_IS_TOP_LEVEL)
    include(GantryPackages)
  endif()
endif()
