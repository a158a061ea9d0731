# Only the toolkit's headers are needed: the driver and NVRTC are opened at run time.
find_path(GANTRY_CUDA_INCLUDE_DIR nvrtc.h
  HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_PATH ENV CUDA_HOME /usr/local/cuda /opt/cuda
  PATH_SUFFIXES include
  DOC "The folder with cuda.h and nvrtc.h")
if(NOT GANTRY_CUDA_INCLUDE_DIR OR NOT EXISTS "${GANTRY_CUDA_INCLUDE_DIR}/cuda.h")
  message(STATUS "Leaving out the cuda plugin: no CUDA toolkit was found")
  return()
endif()
file(STRINGS "${GANTRY_CUDA_INCLUDE_DIR}/cuda.h" cuda_version REGEX "^#define CUDA_VERSION ")
string(REGEX MATCH "[0-9]+" cuda_version "${cuda_version}")
if(cuda_version LESS 12050)
  message(STATUS "Leaving out the cuda plugin: it needs a toolkit of CUDA 12.5 or later")
  return()
endif()
if(NOT TARGET gantry::builtins)
  message(STATUS "Leaving out the cuda plugin: the built-ins could not be built")
  return()
endif()

gantry_add_plugin(cuda
  compiler.cpp
  context.cpp
  cublas.cpp
  cufft.cpp
  device.cpp
  device_list.cpp
  dialect.cpp
  driver.cpp
  fft.cpp
  kernel.cpp
  matmul.cpp
  memory.cpp
  module.cpp
  native.cpp
  nvml.cpp
  nvrtc.cpp
  plugin.cpp
  queue.cpp
  sequence.cpp
  toolkit.cpp
  translator.cpp
)
target_include_directories(gantry-cuda SYSTEM PRIVATE "${GANTRY_CUDA_INCLUDE_DIR}")
target_link_libraries(gantry-cuda PRIVATE gantry::builtins gantry::ir gantry::support)
