find_package(OpenCL REQUIRED)

gantry_add_test(random
  ../conformance/harness.cpp
  backends.cpp
  control.cpp
  data.cpp
  drivers.cpp
  expressions.cpp
  forms.cpp
  kernel_writer.cpp
  program.cpp
  random_test.cpp
  search.cpp
  worker.cpp
)
target_include_directories(gantry-test-random PRIVATE ..)
target_link_libraries(gantry-test-random PRIVATE gantry::gantry OpenCL::OpenCL)
add_dependencies(gantry-test-random gantry-plugins)
