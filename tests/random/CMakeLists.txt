find_package(OpenCL REQUIRED)

gantry_add_test(random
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
target_link_libraries(gantry-test-random PRIVATE gantry-conformance-harness OpenCL::OpenCL)
add_dependencies(gantry-test-random gantry-plugins)
