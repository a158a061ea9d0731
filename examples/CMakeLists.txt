# The examples, built against an installed Gantry. Each folder also builds alone.
#
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=/where/gantry/is
#   cmake --build build-examples
cmake_minimum_required(VERSION 3.20)
project(gantry_examples LANGUAGES C CXX)

add_subdirectory(c)
add_subdirectory(embedded_kernels)
add_subdirectory(many_devices)
add_subdirectory(oct)
add_subdirectory(plugins/backend)
add_subdirectory(plugins/operations)

find_package(MPI QUIET COMPONENTS C)
if(MPI_FOUND)
  add_subdirectory(halo_exchange)
else()
  message(STATUS "Leaving out halo_exchange: MPI was not found")
endif()
