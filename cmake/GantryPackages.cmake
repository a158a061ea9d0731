# A Debian package for each component of the install tree: `cpack --config build/CPackConfig.cmake`.
# dpkg-shlibdeps finds the libraries that a package links. Those that it opens are listed here.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Gantry developers" CACHE STRING "The packages' maintainer")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_ENABLE_COMPONENT_DEPENDS ON)  # On the very same version.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS "${GANTRY_LIB_DIR}")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

# gantry_add_package(<component> <name> <section> <description> [NEEDS <component>...]
#                    [DEPENDS <package>...] [RECOMMENDS <package>...] [SUGGESTS <package>...])
macro(gantry_add_package component name section description)
  cmake_parse_arguments(arg "" "" "NEEDS;DEPENDS;RECOMMENDS;SUGGESTS" ${ARGN})
  string(TOUPPER ${component} key)
  list(APPEND CPACK_COMPONENTS_ALL ${component})
  set(CPACK_COMPONENT_${key}_DESCRIPTION "${description}")
  set(CPACK_COMPONENT_${key}_DEPENDS ${arg_NEEDS})
  set(CPACK_DEBIAN_${key}_PACKAGE_NAME ${name})
  set(CPACK_DEBIAN_${key}_PACKAGE_SECTION ${section})
  foreach(relation DEPENDS RECOMMENDS SUGGESTS)
    list(JOIN arg_${relation} ", " CPACK_DEBIAN_${key}_PACKAGE_${relation})
  endforeach()
endmacro()

# What a plugin wants besides the runtime. A backend runs bundles with no front end.
set(relations_cpu RECOMMENDS gantry-plugin-clang libopenblas0)
set(relations_cuda RECOMMENDS gantry-plugin-clang
  SUGGESTS libcuda1 libnvrtc12 libcublas12 libcufft11)
set(relations_opencl DEPENDS "ocl-icd-libopencl1 | libopencl1"
  RECOMMENDS gantry-plugin-clang opencl-icd)
set(relations_vulkan DEPENDS libvulkan1
  RECOMMENDS gantry-plugin-clang "mesa-vulkan-drivers | vulkan-icd")
set(relations_library DEPENDS gantry-plugin-clang)  # Its operations are OpenCL C.

get_property(plugins GLOBAL PROPERTY GANTRY_PLUGIN_TARGETS)
list(TRANSFORM plugins REPLACE "^gantry-" "")
foreach(plugin IN LISTS plugins)
  gantry_add_package(plugin-${plugin} gantry-plugin-${plugin} libs
    "The plugin '${plugin}'." NEEDS runtime ${relations_${plugin}})
endforeach()

# Enough to run any job on any machine. Plugins for GPUs are the user's choice.
list(TRANSFORM plugins PREPEND gantry-plugin- OUTPUT_VARIABLE usual)
set(optional ${usual})
list(FILTER usual INCLUDE REGEX "-(clang|cpu|library|passes)$")
list(FILTER optional EXCLUDE REGEX "-(clang|cpu|library|passes)$")

set(major ${PROJECT_VERSION_MAJOR})
gantry_add_package(runtime libgantry${major} libs "The runtime library." SUGGESTS ${usual} ${optional})
gantry_add_package(jobs libgantry-jobs${major} libs "The library for job files." NEEDS runtime)
gantry_add_package(cli gantry science "The gantry command."
  NEEDS runtime jobs RECOMMENDS ${usual} SUGGESTS ${optional} gantry-doc)
gantry_add_package(development libgantry-dev libdevel
  "Headers, the plugin SDK, and the files for CMake and pkg-config."
  NEEDS runtime jobs cli SUGGESTS libfmt-dev gantry-doc)
gantry_add_package(docs gantry-doc doc "The manual, example configs and examples.")
if(GANTRY_BUILD_TESTS)
  gantry_add_package(conformance gantry-conformance devel
    "The conformance suite, for those who write a backend."
    NEEDS runtime RECOMMENDS gantry-plugin-clang)
endif()
set(CPACK_DEBIAN_DOCS_PACKAGE_ARCHITECTURE all)

# What a package that links `library` must depend on. CPack's own switch would apply to plugins too.
function(gantry_add_shlibs key library relation)
  set(file "${PROJECT_BINARY_DIR}/CMakeFiles/${library}/shlibs")
  file(WRITE "${file}" "${library} ${major} ${library}${major} (${relation} ${PROJECT_VERSION})\n")
  set(CPACK_DEBIAN_${key}_PACKAGE_CONTROL_EXTRA "${file}" PARENT_SCOPE)
endfunction()
gantry_add_shlibs(RUNTIME libgantry >=)
gantry_add_shlibs(JOBS libgantry-jobs =)  # Its C++ interface may change with any release.

include(CPack)
