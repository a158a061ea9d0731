gantry_add_benchmark(operations
  blas.cpp
  convert.cpp
  convolve.cpp
  matmul.cpp
  fft.cpp
  main.cpp
  primitives.cpp
  primitives_on_host.cpp
  row.cpp
  transpose.cpp
  trial.cpp
)
target_link_libraries(gantry-bench-operations PRIVATE
  gantry-bench-fourier CLI11::CLI11 OpenMP::OpenMP_CXX)
# The peers' threads come from OpenMP, as in libstdc++'s parallel mode, so TBB is left out.
target_compile_definitions(gantry-bench-operations PRIVATE _GLIBCXX_USE_TBB_PAR_BACKEND=0)
# This lets the peers' plain loops vectorise.
target_compile_options(gantry-bench-operations PRIVATE -O3 -fno-math-errno -fno-trapping-math)
gantry_optimise_sources(-O0 main.cpp)
gantry_optimise_sources(-O1 row.cpp)
gantry_optimise_sources(-O2 trial.cpp)

# CUB takes a minute to compile, so it is built only when asked for by name.
find_program(GANTRY_NVCC nvcc HINTS "${GANTRY_CUDA_INCLUDE_DIR}/../bin")
set(GANTRY_BENCH_CUDA_ARCHITECTURE sm_90 CACHE STRING "The GPU that gantry-bench-cub is built for")
if(GANTRY_NVCC)
  set(cub_library "${PROJECT_BINARY_DIR}/lib/libgantry-bench-cub.so")
  add_custom_command(OUTPUT "${cub_library}"
    COMMAND "${GANTRY_NVCC}" -std=c++17 -O2 -arch=${GANTRY_BENCH_CUDA_ARCHITECTURE} -shared
            -Xcompiler -fPIC -o "${cub_library}" "${CMAKE_CURRENT_SOURCE_DIR}/primitives_in_cub.cu"
    DEPENDS primitives_in_cub.cu primitives.hpp VERBATIM)
  add_custom_target(gantry-bench-cub DEPENDS "${cub_library}")
endif()
