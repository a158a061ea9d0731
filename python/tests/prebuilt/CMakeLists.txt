# Stands in for the project so that pip makes the wheel of a finished build, and compiles nothing.
cmake_minimum_required(VERSION 3.25)
project(gantry-wheel LANGUAGES NONE)

install(SCRIPT "${GANTRY_BUILD_DIR}/python/cmake_install.cmake" COMPONENT python)
