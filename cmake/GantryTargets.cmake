# How every Gantry target is compiled, linked and placed.
# The build tree has the install tree's shape: bin/, lib/ and lib/gantry/.

set(GANTRY_BIN_DIR "${PROJECT_BINARY_DIR}/bin")
set(GANTRY_LIB_DIR "${PROJECT_BINARY_DIR}/lib")
set(GANTRY_PLUGIN_DIR "${GANTRY_LIB_DIR}/gantry")

# Language level, warnings and hidden symbols.
function(gantry_configure_target target)
  set_target_properties(${target} PROPERTIES
    C_STANDARD 11
    CXX_STANDARD 20
    CXX_STANDARD_REQUIRED ON
    CXX_EXTENSIONS OFF
    POSITION_INDEPENDENT_CODE ON
    C_VISIBILITY_PRESET hidden
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    BUILD_RPATH_USE_ORIGIN ON
    COMPILE_WARNING_AS_ERROR ${GANTRY_WARNINGS_AS_ERRORS})
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
    # GCC 12 reports these falsely inside the standard library.
    $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict -Wno-maybe-uninitialized>
    # Clang reports this inside libstdc++ 12's stable_sort.
    $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-deprecated-declarations>
    -ffunction-sections -fdata-sections)
  # The disk cache tells builds of the runtime and of plugins apart by their ids.
  target_link_options(${target} PRIVATE LINKER:--gc-sections LINKER:--as-needed LINKER:--build-id)
endfunction()

# gantry_optimise_sources(<flag> <source>...): another level of optimisation for those files. A unity
# build, which is for the lint checks, goes without, since it would have to read each one apart.
function(gantry_optimise_sources flag)
  if(NOT CMAKE_UNITY_BUILD)
    set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS ${flag})
  endif()
endfunction()

# gantry_add_static_library(<target> <source>...)
function(gantry_add_static_library target)
  add_library(${target} STATIC ${ARGN})
  gantry_configure_target(${target})
endfunction()

# gantry_add_executable(<target> <source>...): a program in bin/.
function(gantry_add_executable target)
  add_executable(${target} ${ARGN})
  gantry_configure_target(${target})
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${GANTRY_BIN_DIR}"
    INSTALL_RPATH "$ORIGIN/../lib")
endfunction()

# gantry_add_plugin(<name> <source>...): one of Gantry's own plugins. It is the target and file
# gantry-<name>, the install component plugin-<name>, and the package gantry-plugin-<name>.
function(gantry_add_plugin name)
  set(target gantry-${name})
  gantry_add_plugin_library(${target} ${ARGN})
  gantry_configure_target(${target})
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${GANTRY_PLUGIN_DIR}"
    INSTALL_RPATH "$ORIGIN/..")
  target_compile_definitions(${target} PRIVATE GANTRY_PLUGIN_VERSION="${PROJECT_VERSION}")
  add_dependencies(gantry-plugins ${target})
  set_property(GLOBAL APPEND PROPERTY GANTRY_PLUGIN_TARGETS ${target})
endfunction()

add_custom_target(gantry-plugins)

# gantry_embed_file(<target> <file> <function>): defines `std::string_view <function>()`, in
# namespace gantry::embedded, which returns the file's bytes.
function(gantry_embed_file target file function)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/embedded_${function}.cpp")
  cmake_path(ABSOLUTE_PATH file)
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embedded.cpp.in" "${source}" @ONLY)
  target_sources(${target} PRIVATE "${source}")
  set_source_files_properties("${source}" PROPERTIES
    OBJECT_DEPENDS "${file}"
    SKIP_PRECOMPILE_HEADERS ON
    SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# How a test's files are installed. A directory of tests may choose otherwise.
set(GANTRY_TEST_COMPONENT COMPONENT tests EXCLUDE_FROM_ALL)

# gantry_add_test_data(<folder> <name>): puts the folder's files in share/gantry/<name>/,
# in the build tree and in GANTRY_TEST_COMPONENT.
function(gantry_add_test_data folder name)
  set(destination share/gantry/${name})
  cmake_path(ABSOLUTE_PATH folder)
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/gantry")
  file(CREATE_LINK "${folder}" "${PROJECT_BINARY_DIR}/${destination}" SYMBOLIC)
  install(DIRECTORY "${folder}/" DESTINATION ${destination} ${GANTRY_TEST_COMPONENT})
endfunction()
