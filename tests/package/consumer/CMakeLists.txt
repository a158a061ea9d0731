# The installed examples, a user of gantry::jobs, and each installed header compiled alone.
cmake_minimum_required(VERSION 3.20)
project(consumer LANGUAGES C CXX)

add_subdirectory("${EXAMPLES}" examples)
target_compile_options(abacus PRIVATE -O1)

find_package(gantry 0.1 REQUIRED)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE gantry::jobs)

# The interop headers need their vendors', and the backends' own tests include them. Each of the
# IR's is the first that its source includes.
set(folder "${gantry_PLUGIN_DIR}/../../include")
file(GLOB_RECURSE headers RELATIVE "${folder}" "${folder}/*.h" "${folder}/*.hpp")
list(FILTER headers EXCLUDE REGEX "^gantry/(interop|ir)/")
set(sources ${headers})
list(TRANSFORM sources REPLACE "\\.h(pp)?$" "\\0.c")
list(TRANSFORM sources REPLACE "\\.hpp\\.c$" ".hpp.cpp")
foreach(header source IN ZIP_LISTS headers sources)
  # C forbids a file that declares nothing, and a header may have only macros.
  file(CONFIGURE OUTPUT ${source} CONTENT "#include <${header}>\nextern int declared;\n")
endforeach()
list(TRANSFORM sources PREPEND "${CMAKE_CURRENT_BINARY_DIR}/")
add_library(headers OBJECT ${sources})
target_link_libraries(headers PRIVATE gantry::jobs)
set_target_properties(headers PROPERTIES
  C_STANDARD 11 C_EXTENSIONS OFF CXX_EXTENSIONS OFF NO_SYSTEM_FROM_IMPORTED ON)
