gantry_add_benchmark(oct
  chain.cpp
  loops.cpp
  main.cpp
  versions.cpp
)
target_link_libraries(gantry-bench-oct PRIVATE
  gantry-bench-fourier gantry::jobs CLI11::CLI11 OpenMP::OpenMP_CXX)
set_source_files_properties(loops.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-march=native;-ffast-math" SKIP_UNITY_BUILD_INCLUSION ON)
gantry_optimise_sources(-O0 main.cpp)
gantry_add_test_data(kernels bench-oct)
