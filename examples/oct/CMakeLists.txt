cmake_minimum_required(VERSION 3.20)
project(oct LANGUAGES CXX)

find_package(gantry 0.1 REQUIRED)

add_executable(oct_host main.cpp)
target_link_libraries(oct_host PRIVATE gantry::gantry gantry::jobs)
