# find_package(gantry [COMPONENTS ir]) gives:
#
#   gantry::gantry    the runtime: the C API and its C++ wrapper
#   gantry::jobs      job files and array files
#   gantry::sdk       the headers alone, for a plugin
#   gantry::cli       the command
#   gantry::ir        UNSTABLE: the kernel IR, which any release may change. Given if fmt is found,
#   gantry::builtins  with the portable built-ins. `COMPONENTS ir` insists on them.
#   gantry_PLUGIN_DIR the folder that the runtime scans by default
#
# and the functions of GantryFunctions.cmake.
if(CMAKE_VERSION VERSION_LESS 3.20)
  set(gantry_FOUND FALSE)
  set(gantry_NOT_FOUND_MESSAGE "Gantry needs CMake 3.20 or later")
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/gantry-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/GantryFunctions.cmake")
get_filename_component(gantry_PLUGIN_DIR "${CMAKE_CURRENT_LIST_DIR}/../../gantry" ABSOLUTE)

if(NOT TARGET fmt::fmt)
  find_package(fmt 9 CONFIG QUIET)
endif()
if(TARGET fmt::fmt)
  include("${CMAKE_CURRENT_LIST_DIR}/gantry-ir-targets.cmake")
endif()

foreach(_gantry_component IN LISTS gantry_FIND_COMPONENTS)
  if(TARGET gantry::${_gantry_component})
    set(gantry_${_gantry_component}_FOUND TRUE)
  elseif(gantry_FIND_REQUIRED_${_gantry_component})
    set(gantry_FOUND FALSE)
    set(gantry_NOT_FOUND_MESSAGE "There is no gantry::${_gantry_component}. The components are \
gantry, jobs, sdk and cli, and, where fmt 9 is installed, ir and builtins.")
  endif()
endforeach()
unset(_gantry_component)
