gantry_add_test(library
  convert_test.cpp
  fft_test.cpp
  fourier_reference.cpp
  convolve_test.cpp
  histogram_test.cpp
  huge_test.cpp
  large_test.cpp
  library_test.cpp
  matmul_test.cpp
  numbers.cpp
  reduce_test.cpp
  serving_test.cpp
  sort_test.cpp
  transpose_test.cpp
)
target_link_libraries(gantry-test-library PRIVATE gantry-conformance-harness gantry::support)
target_precompile_headers(gantry-test-library PRIVATE <gmock/gmock.h> <gantry/gantry.hpp>)
add_dependencies(gantry-test-library gantry-plugins)
set_source_files_properties(fourier_reference.cpp PROPERTIES
  COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
