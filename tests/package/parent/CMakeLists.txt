# A project with Gantry's sources as a subdirectory. Configuring fails if Gantry forces itself on it.
cmake_minimum_required(VERSION 3.25)
project(parent VERSION 1.0 LANGUAGES C CXX)

set(settings CMAKE_BUILD_TYPE CMAKE_CXX_FLAGS CMAKE_CXX_STANDARD CMAKE_INSTALL_PREFIX
  CMAKE_MODULE_PATH CMAKE_RUNTIME_OUTPUT_DIRECTORY CMAKE_TESTING_ENABLED BUILD_SHARED_LIBS)
foreach(setting IN LISTS settings)
  set(before_${setting} "${${setting}}")
endforeach()

add_subdirectory("${GANTRY_SOURCE}" gantry)

foreach(setting IN LISTS settings)
  if(NOT "${${setting}}" STREQUAL "${before_${setting}}")
    message(SEND_ERROR "Gantry changed ${setting}")
  endif()
endforeach()

function(check_targets directory)
  get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    if(NOT target MATCHES "^gantry(-|$)" OR target MATCHES "test|bench|fixture")
      message(SEND_ERROR "Gantry added the target ${target}")
    endif()
  endforeach()
  get_directory_property(children DIRECTORY "${directory}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    check_targets("${child}")
  endforeach()
endfunction()
check_targets("${GANTRY_SOURCE}")

set(examples "${GANTRY_SOURCE}/examples")
add_subdirectory("${examples}/plugins/operations" operations)  # It calls find_package(gantry).
install(TARGETS signals LIBRARY DESTINATION plugins)

add_executable(application "${examples}/embedded_kernels/main.cpp")
target_link_libraries(application PRIVATE gantry::gantry gantry::jobs)
gantry_embed_kernels(application tone SOURCE "${examples}/embedded_kernels/tone.cl" DEFINES WHITE=255)
