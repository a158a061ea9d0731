cmake_minimum_required(VERSION 3.20)
project(many_devices LANGUAGES CXX)

find_package(gantry 0.1 REQUIRED)
find_package(Threads REQUIRED)

add_executable(many_devices main.cpp)
target_link_libraries(many_devices PRIVATE gantry::gantry Threads::Threads)
gantry_embed_kernels(many_devices collatz SOURCE collatz.cl IR_ONLY)
