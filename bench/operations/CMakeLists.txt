gantry_add_executable(gantry-bench-operations
  convert.cpp
  fft.cpp
  main.cpp
  row.cpp
  trial.cpp
)
target_link_libraries(gantry-bench-operations PRIVATE
  gantry-bench-common CLI11::CLI11 OpenMP::OpenMP_CXX)
target_link_libraries(gantry-bench-operations PRIVATE gantry-bench-fourier)
# This lets the peers' plain loops vectorise.
target_compile_options(gantry-bench-operations PRIVATE -fno-math-errno -fno-trapping-math)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(row.cpp trial.cpp PROPERTIES COMPILE_OPTIONS -O1)
add_dependencies(gantry-bench-operations gantry-plugins)
install(TARGETS gantry-bench-operations RUNTIME DESTINATION bin COMPONENT tests EXCLUDE_FROM_ALL)
