# What a project that uses Gantry may call, after find_package(gantry) or add_subdirectory.
include_guard(GLOBAL)

# gantry_add_plugin_library(<target> <source>...)
#
# Builds the plugin <target>.so against the SDK. It exports only its entry point, leaves no symbol
# for the host to supply, and has the build id that the disk cache asks for.
function(gantry_add_plugin_library target)
  add_library(${target} MODULE ${ARGN})
  set_target_properties(${target} PROPERTIES
    PREFIX ""
    C_VISIBILITY_PRESET hidden
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)
  target_link_libraries(${target} PRIVATE gantry::sdk)
  target_link_options(${target} PRIVATE
    LINKER:-z,defs LINKER:--exclude-libs,ALL LINKER:--build-id
    "LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map")
endfunction()

# gantry_embed_kernels(<target> <name> SOURCE <file>
#                      [TARGETS <target string>...] [IR_ONLY]
#                      [DEFINES <name>[=<value>]...] [INCLUDE_DIRS <folder>...] [OPTIONS <flag>...]
#                      [CONFIG <file>])
#
# Compiles a program to a bundle while building, and links its bytes into <target>, whose sources
# can then include "<name>_bundle.h". It is compiled again when a file that it includes changes.
# CONFIG is a config file for the compiler, as to add a plugin folder. When cross-compiling, set
# GANTRY_EXECUTABLE to a `gantry` that runs on this machine.
function(gantry_embed_kernels target name)
  cmake_parse_arguments(PARSE_ARGV 2 arg
    "IR_ONLY" "SOURCE;CONFIG" "TARGETS;DEFINES;INCLUDE_DIRS;OPTIONS")
  get_target_property(directory ${target} BINARY_DIR)
  if(NOT directory STREQUAL CMAKE_CURRENT_BINARY_DIR)
    message(FATAL_ERROR "gantry_embed_kernels must be called in the directory that made ${target}")
  elseif(NOT name MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
    message(FATAL_ERROR "gantry_embed_kernels: the name '${name}' is not a C identifier")
  elseif(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "gantry_embed_kernels: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT DEFINED arg_SOURCE)
    message(FATAL_ERROR "gantry_embed_kernels: SOURCE is missing")
  endif()

  set(compiler ${GANTRY_EXECUTABLE})
  if(NOT compiler)
    if(NOT TARGET gantry::cli)
      message(FATAL_ERROR "gantry_embed_kernels needs the gantry command, which is not installed")
    endif()
    set(compiler gantry::cli)
  endif()
  get_property(plugins GLOBAL PROPERTY GANTRY_PLUGIN_TARGETS)  # Where Gantry is a subdirectory.

  set(templates "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  if(NOT DEFINED arg_CONFIG)
    set(arg_CONFIG "${templates}/bundle.yaml")
  endif()
  cmake_path(ABSOLUTE_PATH arg_SOURCE)
  cmake_path(ABSOLUTE_PATH arg_CONFIG)
  list(TRANSFORM arg_TARGETS PREPEND --target=)
  list(TRANSFORM arg_DEFINES PREPEND -D)
  list(TRANSFORM arg_OPTIONS PREPEND --option=)
  set(flags ${arg_TARGETS} ${arg_DEFINES} ${arg_OPTIONS})
  foreach(included IN LISTS arg_INCLUDE_DIRS)
    cmake_path(ABSOLUTE_PATH included)
    list(APPEND flags "-I${included}")
  endforeach()
  if(arg_IR_ONLY)
    list(APPEND flags --ir-only)
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_kernels")
  set(bundle "${folder}/${name}.gbundle")
  add_custom_command(OUTPUT "${bundle}"
    COMMAND "${compiler}" compile "${arg_SOURCE}" ${flags}
            --config "${arg_CONFIG}" -o "${bundle}" --depfile "${bundle}.d"
    DEPENDS "${compiler}" ${plugins} "${arg_SOURCE}" "${arg_CONFIG}"
    DEPFILE "${bundle}.d"
    COMMENT "Compiling the bundle ${name}"
    VERBATIM)

  set(source "${folder}/${name}_bundle.cpp")
  if(CMAKE_C_COMPILER_LOADED)
    set(source "${folder}/${name}_bundle.c")
  endif()
  configure_file("${templates}/bundle.h.in" "${folder}/${name}_bundle.h" @ONLY)
  configure_file("${templates}/bundle.c.in" "${source}" @ONLY)
  target_sources(${target} PRIVATE "${source}" "${bundle}")
  target_include_directories(${target} PRIVATE "${folder}")
  set_source_files_properties("${source}" PROPERTIES
    OBJECT_DEPENDS "${bundle}"
    SKIP_PRECOMPILE_HEADERS ON
    SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
