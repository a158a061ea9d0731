find_package(CLI11 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(OpenCL REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# gantry_add_benchmark(<name> <source>...): the program gantry-bench-<name>, installed with the tests.
function(gantry_add_benchmark name)
  set(target gantry-bench-${name})
  gantry_add_executable(${target} ${ARGN})
  add_dependencies(${target} gantry-plugins)
  install(TARGETS ${target} RUNTIME DESTINATION bin COMPONENT tests EXCLUDE_FROM_ALL)
endfunction()

gantry_add_static_library(gantry-bench-common
  array.cpp
  measure.cpp
  runners/gantry.cpp
  runners/opencl.cpp
  source.cpp
  workload.cpp
  workloads/elementwise.cpp
  workloads/grid.cpp
  workloads/group.cpp
  workloads/held_out.cpp
  workloads/irregular.cpp
  workloads/numeric.cpp
)
target_include_directories(gantry-bench-common PUBLIC .)
target_link_libraries(gantry-bench-common PUBLIC gantry::gantry gantry::support OpenCL::OpenCL)
# The cuda plugin has looked for the toolkit.
if(EXISTS "${GANTRY_CUDA_INCLUDE_DIR}/cuda.h")
  target_sources(gantry-bench-common PRIVATE runners/cuda.cpp runners/nvrtc.cpp)
  target_include_directories(gantry-bench-common SYSTEM PRIVATE "${GANTRY_CUDA_INCLUDE_DIR}")
else()
  target_sources(gantry-bench-common PRIVATE runners/no_cuda.cpp)
endif()

# Of FFTW and cuFFT, only the headers are needed to build.
gantry_add_static_library(gantry-bench-fourier fourier_peers.cpp)
target_link_libraries(gantry-bench-fourier PUBLIC gantry-bench-common)
if(EXISTS "${GANTRY_CUDA_INCLUDE_DIR}/cufft.h")
  target_include_directories(gantry-bench-fourier SYSTEM PRIVATE "${GANTRY_CUDA_INCLUDE_DIR}")
endif()

gantry_add_benchmark(first-result first_result.cpp)
target_link_libraries(gantry-bench-first-result PRIVATE gantry-bench-common)

gantry_add_benchmark(kernels
  main.cpp
  options.cpp
  report.cpp
  tables/bandwidth.cpp
  tables/kernels.cpp
  tables/scaling.cpp
  tables/startup.cpp
  tables/summary.cpp
)
target_link_libraries(gantry-bench-kernels PRIVATE
  gantry-bench-common CLI11::CLI11 nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX)
add_dependencies(gantry-bench-kernels gantry-bench-first-result)
# Optimising these takes long and changes no figure.
gantry_optimise_sources(-O0 main.cpp options.cpp report.cpp source.cpp tables/startup.cpp)
gantry_add_test_data(kernels bench)

find_package(benchmark REQUIRED)
gantry_add_benchmark(device device_layer.cpp)
target_link_libraries(gantry-bench-device PRIVATE gantry::gantry benchmark::benchmark_main)
if(EXISTS "${GANTRY_CUDA_INCLUDE_DIR}/cuda.h")
  target_sources(gantry-bench-device PRIVATE cuda_allocation.cpp)
  target_include_directories(gantry-bench-device SYSTEM PRIVATE "${GANTRY_CUDA_INCLUDE_DIR}")
  target_link_libraries(gantry-bench-device PRIVATE gantry::support)
endif()

gantry_add_benchmark(fusion fusion.cpp)
target_link_libraries(gantry-bench-fusion PRIVATE gantry-bench-common)

gantry_add_benchmark(graph graph_replay.cpp)
target_link_libraries(gantry-bench-graph PRIVATE gantry-bench-common)
if(EXISTS "${GANTRY_CUDA_INCLUDE_DIR}/cuda.h")
  target_include_directories(gantry-bench-graph SYSTEM PRIVATE "${GANTRY_CUDA_INCLUDE_DIR}")
endif()

gantry_add_benchmark(compile compile_time.cpp)
target_link_libraries(gantry-bench-compile PRIVATE gantry::gantry fmt::fmt benchmark::benchmark_main)

gantry_add_benchmark(streaming streaming.cpp)
target_link_libraries(gantry-bench-streaming PRIVATE gantry::jobs benchmark::benchmark_main)

if(TARGET gantry-vulkan)
  find_package(Vulkan REQUIRED)
  gantry_add_benchmark(vulkan vulkan_submissions.cpp)
  target_link_libraries(gantry-bench-vulkan PRIVATE
    gantry::gantry benchmark::benchmark_main Vulkan::Vulkan)
endif()

add_subdirectory(growth)
add_subdirectory(oct)
add_subdirectory(operations)

gantry_add_executable(gantry-bench-calls python/calls.cpp)
target_link_libraries(gantry-bench-calls PRIVATE gantry::jobs fmt::fmt)
