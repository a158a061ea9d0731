cmake_minimum_required(VERSION 3.20)
project(abacus LANGUAGES CXX)

find_package(gantry 0.1 REQUIRED COMPONENTS ir builtins)

gantry_add_plugin_library(abacus abacus.cpp)
# Only to read kernels. These two are unstable: build the plugin again for each release of Gantry.
target_link_libraries(abacus PRIVATE gantry::ir gantry::builtins)
