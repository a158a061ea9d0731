# The wheel's files: the package, with an install tree of Gantry inside it. lib/ also gets every
# shared library that they need but those of the C and C++ runtimes and zlib.
set(component COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${sources} ${stubs} DESTINATION gantry ${component})
install(TARGETS gantry-python-core LIBRARY DESTINATION gantry ${component})
install(TARGETS gantry-cli RUNTIME_DEPENDENCY_SET wheel RUNTIME DESTINATION gantry/bin ${component})
install(TARGETS gantry gantry-jobs RUNTIME_DEPENDENCY_SET wheel
  LIBRARY DESTINATION gantry/lib NAMELINK_SKIP ${component})
install(TARGETS ${plugins} RUNTIME_DEPENDENCY_SET wheel
  LIBRARY DESTINATION gantry/lib/gantry ${component})
install(RUNTIME_DEPENDENCY_SET wheel
  PRE_EXCLUDE_REGEXES "^(ld-linux.*|lib(c|m|dl|pthread|rt|gcc_s|stdc\\+\\+|z))\\.so"
  LIBRARY DESTINATION gantry/lib ${component})

# A wheel holds no links, so each library takes the place of the one that bears its soname.
install(CODE [[
  file(GLOB libraries "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/gantry/lib/*.so*")
  foreach(library IN LISTS libraries)
    if(IS_SYMLINK "${library}")
      file(REAL_PATH "${library}" file)
      file(RENAME "${file}" "${library}")
    endif()
  endforeach()
]] ${component})

# The licences of what is linked in, of the libraries in lib/, and of nanobind.
include(GantryLicences)
list(TRANSFORM plugins REPLACE "^gantry-" "plugin-" OUTPUT_VARIABLE parts)
foreach(part runtime cli ${parts})
  gantry_install_licences_of(${part} gantry/licences ${component})
endforeach()
install(CODE [[
  set(package "${CMAKE_INSTALL_PREFIX}/gantry")
  file(GLOB libraries RELATIVE "$ENV{DESTDIR}${package}/lib" "$ENV{DESTDIR}${package}/lib/*.so*")
  list(FILTER libraries EXCLUDE REGEX "^libgantry")
  list(TRANSFORM libraries PREPEND "*/")
  gantry_install_licences("${package}/licences" ${libraries})
]] ${component})
file(GLOB nanobind_licences "${NB_DIR}-*.dist-info/licenses/*")
install(FILES ${nanobind_licences} DESTINATION gantry/licences/nanobind ${component})
# nanobind carries robin-map, whose licence is only in the comment that opens its headers.
file(READ "${NB_DIR}/ext/robin_map/include/tsl/robin_map.h" header)
string(REGEX REPLACE "\n#ifndef.*" "\n" notice "${header}")
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/licences/robin-map/LICENSE" "${notice}")
install(DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/licences" DESTINATION gantry ${component})
