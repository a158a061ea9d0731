# A project that knows no C++. The test writes include/name.h.
cmake_minimum_required(VERSION 3.20)
project(c_consumer LANGUAGES C)

find_package(gantry REQUIRED)
add_executable(c_consumer main.c)
target_link_libraries(c_consumer PRIVATE gantry::gantry)
gantry_embed_kernels(c_consumer named SOURCE named.cl INCLUDE_DIRS include OPTIONS -Werror)
