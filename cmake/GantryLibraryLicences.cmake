# cmake -DFOLDER=<folder> -DLIBRARIES=<file name>;... -P: installs the licences of shared libraries
# that were copied from the system.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/GantryLicenceTexts.cmake")
list(TRANSFORM LIBRARIES PREPEND "*/")
gantry_install_licences("${FOLDER}" ${LIBRARIES})
