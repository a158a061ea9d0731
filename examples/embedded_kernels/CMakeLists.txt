cmake_minimum_required(VERSION 3.20)
project(embedded_kernels LANGUAGES CXX)

find_package(gantry 0.1 REQUIRED)

add_executable(embedded_kernels main.cpp)
target_link_libraries(embedded_kernels PRIVATE gantry::gantry)

# Machine code for any x86-64 processor. Other devices compile the IR that the bundle also holds.
gantry_embed_kernels(embedded_kernels tone SOURCE tone.cl TARGETS x86-64-linux DEFINES WHITE=255)
