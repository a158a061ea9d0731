# Only the headers are needed: the ICD loader is opened at run time.
find_path(GANTRY_OPENCL_INCLUDE_DIR CL/cl.h DOC "The folder with CL/cl.h")
if(NOT GANTRY_OPENCL_INCLUDE_DIR)
  message(STATUS "Leaving out the opencl plugin: the OpenCL headers were not found")
  return()
endif()
if(NOT TARGET gantry::builtins)
  message(STATUS "Leaving out the opencl plugin: the built-ins could not be built")
  return()
endif()

gantry_add_plugin(opencl
  api.cpp
  code.cpp
  compiler.cpp
  context.cpp
  device.cpp
  device_list.cpp
  dialect.cpp
  kernel.cpp
  memory.cpp
  native.cpp
  outcomes.cpp
  plugin.cpp
  program.cpp
  queue.cpp
  target.cpp
)
target_compile_definitions(gantry-opencl PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_include_directories(gantry-opencl SYSTEM PRIVATE "${GANTRY_OPENCL_INCLUDE_DIR}")
target_link_libraries(gantry-opencl PRIVATE gantry::builtins gantry::ir gantry::support)
