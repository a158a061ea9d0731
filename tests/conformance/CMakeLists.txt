# The suite is part of the product: those who write a backend run it.
set(GANTRY_TEST_COMPONENT COMPONENT conformance)

# The fixture that runs a test on every backend.
gantry_add_static_library(gantry-conformance-harness compare.cpp guarded.cpp harness.cpp)
target_compile_options(gantry-conformance-harness PRIVATE -O0)
target_include_directories(gantry-conformance-harness PUBLIC ..)
target_link_libraries(gantry-conformance-harness PUBLIC gantry::gantry GTest::gmock fmt::fmt)

gantry_add_test(conformance
  compare_test.cpp
  device/graphs.cpp
  device/lifecycle.cpp
  device/memory.cpp
  device/streams.cpp
  kernel/accuracy.cpp
  kernel/arguments.cpp
  kernel/atomics.cpp
  kernel/barriers.cpp
  kernel/extensions.cpp
  kernel/graphs.cpp
  kernel/halves.cpp
  kernel/images.cpp
  kernel/integers.cpp
  kernel/kernel_test.cpp
  kernel/large_ranges.cpp
  kernel/maths.cpp
  kernel/preprocessor.cpp
  kernel/printing.cpp
  kernel/random_ir.cpp
  kernel/twins.cpp
  kernel/vectors.cpp
  kernel/work_items.cpp
)
target_include_directories(gantry-test-conformance PRIVATE . ..)
target_link_libraries(gantry-test-conformance PRIVATE gantry-conformance-harness gantry::ir_testing)
target_precompile_headers(gantry-test-conformance PRIVATE <gmock/gmock.h> <gantry/gantry.hpp>)
add_dependencies(gantry-test-conformance gantry-plugins)
gantry_add_test_data(kernels conformance)

gantry_add_test_plugin(conformance ir-bytes kernel/ir_bytes_plugin.cpp)
target_link_libraries(gantry-fixture-ir-bytes PRIVATE gantry::ir)

# Twins are kernels that are also compiled as C++, under OpenCL C's rules. They are written to be
# awkward, so they are read as system headers, with no warnings.
target_include_directories(gantry-test-conformance SYSTEM PRIVATE kernels)
set_source_files_properties(kernel/twins.cpp PROPERTIES
  COMPILE_OPTIONS "-fsigned-char;-fno-strict-aliasing;-ffp-contract=off")

# These drivers are slow to compile kernels, so each has a test of its own, which can run beside the
# others. `conformance` keeps the rest. A test's name ends with its backend.
set(run_apart)
foreach(backend opencl vulkan)
  add_test(NAME conformance-${backend}
    COMMAND gantry-test-conformance --gtest_brief=1 --gtest_filter=*/${backend})
  string(APPEND run_apart "*/${backend}:")
endforeach()
set_tests_properties(conformance PROPERTIES ENVIRONMENT "GTEST_FILTER=-${run_apart}")

# The CPU backend generates other code, or schedules it otherwise, under each of these.
if(TARGET gantry-cpu)
  foreach(option simd=false isa=avx2 isa=baseline threads=1)
    string(REPLACE "=" "-" name "conformance-cpu-${option}")
    add_test(NAME ${name} COMMAND gantry-test-conformance --gtest_brief=1)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "GANTRY_TEST_BACKENDS=cpu:${option}")
  endforeach()
  # A processor without AVX2 is no fault, even where the backend is required.
  set_property(TEST conformance-cpu-isa-avx2 APPEND PROPERTY ENVIRONMENT "GANTRY_REQUIRE_BACKENDS=")
endif()
