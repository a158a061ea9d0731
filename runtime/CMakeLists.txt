# The public headers alone: all that a plugin needs.
add_library(gantry-headers INTERFACE)
add_library(gantry::headers ALIAS gantry-headers)
target_include_directories(gantry-headers INTERFACE include)
install(DIRECTORY include/ DESTINATION include)

add_library(gantry SHARED
  src/api/error.cpp
)
add_library(gantry::gantry ALIAS gantry)
gantry_configure_target(gantry)
set_target_properties(gantry PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
  LIBRARY_OUTPUT_DIRECTORY "${GANTRY_LIB_DIR}"
  INSTALL_RPATH "$ORIGIN")
target_include_directories(gantry PRIVATE src)
target_link_libraries(gantry
  PUBLIC gantry::headers
  PRIVATE gantry::support Threads::Threads)
# The library stays mapped, as its plugins do: it has handlers for exit and fork.
target_link_options(gantry PRIVATE
  LINKER:-z,defs LINKER:-z,nodelete LINKER:--exclude-libs,ALL
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
install(TARGETS gantry LIBRARY DESTINATION lib)
