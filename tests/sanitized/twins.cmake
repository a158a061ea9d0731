# Twins of targets under a sanitizer, in `tree`, which has the install tree's shape. The caller sets
# `sanitizer` (a name), `sanitizer_flags` and `tree`.

# gantry_add_sanitized_objects(<target> [ONLY <regex>] [EXCEPT <regex>]): compiles the target's
# sources again, as <target>-<sanitizer>-objects.
function(gantry_add_sanitized_objects target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "ONLY;EXCEPT" "")
  get_target_property(sources ${target} SOURCES)
  get_target_property(folder ${target} SOURCE_DIR)
  list(FILTER sources INCLUDE REGEX "(${arg_ONLY})\\.cpp$")
  if(arg_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "${arg_EXCEPT}")
  endif()
  list(TRANSFORM sources PREPEND "${folder}/")

  set(objects ${target}-${sanitizer}-objects)
  add_library(${objects} OBJECT ${sources})
  gantry_configure_target(${objects})
  set_target_properties(${objects} PROPERTIES
    UNITY_BUILD ON
    UNITY_BUILD_BATCH_SIZE 32
    INCLUDE_DIRECTORIES "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>"
    COMPILE_DEFINITIONS "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  # Warnings are the original's business: instrumented code draws false ones.
  target_compile_options(${objects} PRIVATE ${sanitizer_flags} -Og -g1 -fno-omit-frame-pointer -w)
  set_property(TARGET ${objects} PROPERTY GANTRY_SOURCES ${sources})
endfunction()

# gantry_add_twin(<target> <folder> [WITH <static library>...]): links the target again, into that
# folder of the tree. Sanitized objects stand in for its own, where there are any, and for the
# libraries of WITH. It finds the twins of shared libraries when it is loaded.
function(gantry_add_twin target folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "WITH")
  set(twin ${target}-${sanitizer})
  set(replaced "\\.gch$")
  if(TARGET ${twin}-objects)
    list(PREPEND arg_WITH ${target})
    get_target_property(sources ${twin}-objects GANTRY_SOURCES)
    get_target_property(source_dir ${target} SOURCE_DIR)
    foreach(source IN LISTS sources)
      cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${source_dir}")
      string(APPEND replaced "|\\.dir/[./]*${source}")
    endforeach()
  endif()
  # The linker keeps the first copy of an inline function, so the sanitized objects come first.
  list(TRANSFORM arg_WITH REPLACE ".+" "$<TARGET_OBJECTS:\\0-${sanitizer}-objects>")
  set(objects ${arg_WITH} "$<FILTER:$<TARGET_OBJECTS:${target}>,EXCLUDE,${replaced}>")

  get_target_property(type ${target} TYPE)
  if(type STREQUAL EXECUTABLE)
    add_executable(${twin} ${objects})
  else()
    string(REPLACE _LIBRARY "" type ${type})
    add_library(${twin} ${type} ${objects})
  endif()
  set_target_properties(${twin} PROPERTIES
    OUTPUT_NAME ${target}
    LINKER_LANGUAGE CXX
    RUNTIME_OUTPUT_DIRECTORY "${tree}/${folder}"
    LIBRARY_OUTPUT_DIRECTORY "${tree}/${folder}"
    BUILD_WITH_INSTALL_RPATH ON)
  foreach(property OUTPUT_NAME PREFIX VERSION SOVERSION INSTALL_RPATH LINK_OPTIONS)
    get_property(is_set TARGET ${target} PROPERTY ${property} SET)
    if(is_set)
      get_target_property(value ${target} ${property})
      set_property(TARGET ${twin} PROPERTY ${property} "${value}")
    endif()
  endforeach()
  get_target_property(libraries ${target} LINK_LIBRARIES)
  target_link_libraries(${twin} PRIVATE ${libraries})
  target_link_options(${twin} PRIVATE ${sanitizer_flags})
  add_dependencies(gantry-sanitized-${sanitizer} ${twin})
endfunction()

# gantry_share_with_twins(<path>...): the tree gets these files and folders as they are.
function(gantry_share_with_twins)
  foreach(path IN LISTS ARGN)
    cmake_path(GET path PARENT_PATH folder)
    file(MAKE_DIRECTORY "${tree}/${folder}")
    file(CREATE_LINK "${PROJECT_BINARY_DIR}/${path}" "${tree}/${path}" SYMBOLIC)
  endforeach()
endfunction()
