# libgantry-jobs: job files and array files, over the runtime's public API.
find_package(PNG 1.6 REQUIRED)
# TurboJPEG's CMake package also demands the libjpeg development files, which are not needed.
find_path(GANTRY_TURBOJPEG_INCLUDE_DIR turbojpeg.h REQUIRED)
find_library(GANTRY_TURBOJPEG_LIBRARY turbojpeg REQUIRED)

add_library(gantry-jobs SHARED
  src/arguments.cpp
  src/batches.cpp
  src/buffers.cpp
  src/cuts.cpp
  src/expression.cpp
  src/files/array_file.cpp
  src/files/jpeg.cpp
  src/files/ndarray.cpp
  src/files/npy.cpp
  src/files/png.cpp
  src/image_arguments.cpp
  src/job.cpp
  src/job_bundle.cpp
  src/layouts.cpp
  src/memory_rows.cpp
  src/name_uses.cpp
  src/pipeline.cpp
  src/programs.cpp
  src/recording.cpp
  src/runner.cpp
  src/scalar.cpp
  src/schedule.cpp
  src/spec.cpp
  src/toolchain.cpp
  src/traffic.cpp)
add_library(gantry::jobs ALIAS gantry-jobs)
gantry_configure_target(gantry-jobs)
set_target_properties(gantry-jobs PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
  LIBRARY_OUTPUT_DIRECTORY "${GANTRY_LIB_DIR}"
  INSTALL_RPATH "$ORIGIN")
target_include_directories(gantry-jobs
  PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
  PRIVATE src ${GANTRY_TURBOJPEG_INCLUDE_DIR})
target_link_libraries(gantry-jobs
  PUBLIC gantry::gantry
  PRIVATE gantry::support_yaml PNG::PNG ${GANTRY_TURBOJPEG_LIBRARY})
target_link_options(gantry-jobs PRIVATE LINKER:-z,defs LINKER:--exclude-libs,ALL
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
