# Runs while installing. Other projects' licences are taken from the Debian packages that the build
# used, so that they always match the code that is shipped.

# gantry_install_licences(<folder> <file>...): for the package that owns each file, installs
# <folder>/<package>/ with its copyright file and the common licences that this cites.
function(gantry_install_licences folder)
  foreach(file IN LISTS ARGN)
    execute_process(COMMAND dpkg-query --search "${file}" OUTPUT_VARIABLE owners ERROR_QUIET)
    string(REGEX MATCH "^[a-z0-9.+-]+" package "${owners}")
    file(REAL_PATH "/usr/share/doc/${package}/copyright" copyright)
    if(NOT EXISTS "${copyright}")
      message(WARNING "No Debian package has a licence for ${file}: put its text in ${folder}")
      continue()
    endif()
    file(READ "${copyright}" text)
    string(REGEX MATCHALL "/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]" cited "${text}")
    list(REMOVE_DUPLICATES cited)
    foreach(licence IN LISTS copyright cited)
      file(REAL_PATH "${licence}" licence)
      file(INSTALL "${licence}" DESTINATION "${folder}/${package}" OPTIONAL)
    endforeach()
  endforeach()
endfunction()
