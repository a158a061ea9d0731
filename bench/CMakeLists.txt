find_package(CLI11 REQUIRED)
find_package(OpenCL REQUIRED)

gantry_add_executable(gantry-bench-kernels
  main.cpp
  measure.cpp
  runners/gantry.cpp
  runners/opencl.cpp
  table.cpp
  workload.cpp
  workloads/grid.cpp
  workloads/group.cpp
  workloads/numeric.cpp
)
target_include_directories(gantry-bench-kernels PRIVATE .)
target_link_libraries(gantry-bench-kernels PRIVATE
  gantry::gantry gantry::support CLI11::CLI11 OpenCL::OpenCL)
add_dependencies(gantry-bench-kernels gantry-plugins)
# Optimising the option parser takes long and changes no figure.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
install(TARGETS gantry-bench-kernels RUNTIME DESTINATION bin COMPONENT tests EXCLUDE_FROM_ALL)
gantry_add_test_data(kernels bench)
