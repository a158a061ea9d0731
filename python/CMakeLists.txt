# The package gantry, in python/gantry/ of the build tree. The component "python" is the wheel.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 3 CONFIG REQUIRED)

set(package "${CMAKE_CURRENT_BINARY_DIR}/gantry")
set(conversions
  src/arguments.cpp
  src/arrays.cpp
  src/batches.cpp
  src/call.cpp
  src/convert.cpp
  src/cuda.cpp
  src/dlpack.cpp
  src/foreign.cpp
  src/function.cpp
  src/interpreter.cpp
  src/objects.cpp
  src/reports.cpp
  src/timeline.cpp
  src/work.cpp)
set(bindings
  src/bind_ahead_of_time.cpp
  src/bind_array.cpp
  src/bind_config.cpp
  src/bind_device.cpp
  src/bind_enums.cpp
  src/bind_graph.cpp
  src/bind_job.cpp
  src/bind_program.cpp
  src/bind_runtime.cpp
  src/bind_stream.cpp
  src/module.cpp)
nanobind_add_module(gantry-python-core NB_SUPPRESS_WARNINGS NOMINSIZE NOSTRIP PROTECT_STACK
  ${conversions} ${bindings})
gantry_configure_target(gantry-python-core)
# Most of a file's time goes on the same headers, so they are compiled as two.
set_source_files_properties(${conversions} PROPERTIES UNITY_GROUP conversions)
set_source_files_properties(${bindings} PROPERTIES UNITY_GROUP bindings)
set_target_properties(gantry-python-core PROPERTIES
  OUTPUT_NAME _core
  LIBRARY_OUTPUT_DIRECTORY "${package}"
  INSTALL_RPATH "$ORIGIN/lib"
  UNITY_BUILD ON
  UNITY_BUILD_MODE GROUP)
target_compile_options(gantry-python-core PRIVATE -fno-strict-aliasing)
target_compile_definitions(gantry-python-core PRIVATE GANTRY_VERSION="${PROJECT_VERSION}")
target_link_libraries(gantry-python-core PRIVATE gantry::jobs gantry::support)
target_link_options(gantry-python-core PRIVATE LINKER:--exclude-libs,ALL)
# nanobind's own library is not Gantry's to lint.
set_target_properties(nanobind-static-ps PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

file(GLOB sources CONFIGURE_DEPENDS gantry/*.py gantry/py.typed)
file(MAKE_DIRECTORY "${package}")
file(CREATE_LINK "${GANTRY_BIN_DIR}" "${package}/bin" SYMBOLIC)
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK "${source}" "${package}/${name}" SYMBOLIC)
endforeach()

# The stubs come from the module and from the plugins' schemas, so they cannot fall behind either.
get_property(plugins GLOBAL PROPERTY GANTRY_PLUGIN_TARGETS)
set(stubs "${package}/_core.pyi" "${package}/installed.pyi")
add_custom_command(OUTPUT ${stubs}
  COMMAND "${Python_EXECUTABLE}" -B -m nanobind.stubgen --quiet --module gantry._core
    --pattern-file "${CMAKE_CURRENT_SOURCE_DIR}/stub-patterns.txt" --output-file gantry/_core.pyi
  COMMAND "${Python_EXECUTABLE}" -B -m gantry.stubs --output gantry/installed.pyi
  DEPENDS gantry-python-core ${plugins} ${sources} stub-patterns.txt
  COMMENT "Writing the Python stubs")
add_custom_target(gantry-python ALL DEPENDS ${stubs} gantry-cli)

include(Wheel.cmake)

if(GANTRY_BUILD_TESTS)
  add_subdirectory(tests)
endif()
