cmake_minimum_required(VERSION 3.20)
project(signals LANGUAGES CXX)

find_package(gantry 0.1 REQUIRED)

gantry_add_plugin_library(signals signals.cpp)
