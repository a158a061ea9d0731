# The install tree, by component. Nothing in it names its own place, so it may be moved.
#
#   runtime        libgantry
#   jobs           libgantry-jobs
#   cli            bin/gantry
#   plugin-<name>  one for each gantry_add_plugin
#   development    headers, the IR's libraries, and the files for CMake and pkg-config
#   docs           the manual, example configs and examples
#
# tests/ adds "conformance", and "tests", which is installed only if it is named.

install(TARGETS gantry EXPORT gantry
  LIBRARY DESTINATION lib COMPONENT runtime NAMELINK_COMPONENT development)
install(TARGETS gantry-jobs EXPORT gantry
  LIBRARY DESTINATION lib COMPONENT jobs NAMELINK_COMPONENT development)
install(TARGETS gantry-headers EXPORT gantry INCLUDES DESTINATION include)
install(TARGETS gantry-cli EXPORT gantry RUNTIME DESTINATION bin COMPONENT cli)

get_property(plugins GLOBAL PROPERTY GANTRY_PLUGIN_TARGETS)
foreach(target IN LISTS plugins)
  string(REGEX REPLACE "^gantry-" "plugin-" component ${target})
  install(TARGETS ${target} LIBRARY DESTINATION lib/gantry COMPONENT ${component})
endforeach()

# A folder for each component, as no file may be in two packages.
include(GantryLicences)
list(TRANSFORM plugins REPLACE "^gantry-" "plugin-" OUTPUT_VARIABLE components)
if(GANTRY_BUILD_TESTS)
  list(APPEND components conformance)
endif()
foreach(component runtime cli ${components})
  gantry_install_licences_of(${component} share/gantry/licences/${component} COMPONENT ${component})
endforeach()

# The IR is an export of its own, as only it needs another package: fmt.
foreach(target gantry-ir gantry-builtins)
  if(TARGET ${target})
    install(TARGETS ${target} EXPORT gantry-ir ARCHIVE DESTINATION lib COMPONENT development)
  endif()
endforeach()

foreach(target gantry-jobs gantry-cli gantry-ir gantry-builtins)
  if(TARGET ${target})
    string(REGEX REPLACE "^gantry-" "" name ${target})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  endif()
endforeach()
set_target_properties(gantry-headers PROPERTIES EXPORT_NAME sdk)

install(DIRECTORY runtime/include/ jobs/include/ ir/include/
  DESTINATION include COMPONENT development)

set(package_dir lib/cmake/gantry)
foreach(export gantry gantry-ir)
  install(EXPORT ${export} NAMESPACE gantry:: FILE ${export}-targets.cmake
    DESTINATION ${package_dir} COMPONENT development)
endforeach()
install(FILES
  "${GANTRY_VERSION_FILE}"
  cmake/GantryFunctions.cmake
  cmake/bundle.c.in
  cmake/bundle.h.in
  cmake/bundle.yaml
  cmake/gantry-config.cmake
  cmake/plugin.map
  DESTINATION ${package_dir} COMPONENT development)

# gantry_install_pkg_config(<library> <description> <requirement>)
function(gantry_install_pkg_config library description requirement)
  configure_file(cmake/library.pc.in ${library}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${library}.pc"
    DESTINATION lib/pkgconfig COMPONENT development)
endfunction()
gantry_install_pkg_config(gantry "${PROJECT_DESCRIPTION}" "")
gantry_install_pkg_config(gantry-jobs "Gantry's job files and array files, for C++20" gantry)

# Laid out as in the source tree, so that the links between them hold.
install(FILES README.md DESTINATION share/gantry COMPONENT docs)
install(DIRECTORY configs docs examples DESTINATION share/gantry COMPONENT docs
  PATTERN __pycache__ EXCLUDE)
