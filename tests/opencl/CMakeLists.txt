if(NOT TARGET gantry-opencl)
  return()
endif()
find_package(OpenCL REQUIRED)

gantry_add_test(opencl device_test.cpp interop_test.cpp native_test.cpp)
# A program of its own, because the loader reads its list of drivers once.
gantry_add_test(opencl-platforms platforms_test.cpp)
gantry_add_test_plugin(opencl-platforms icd fake/icd.cpp)
target_include_directories(gantry-fixture-icd SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})

foreach(target gantry-test-opencl gantry-test-opencl-platforms)
  target_include_directories(${target} PRIVATE ..)
  target_compile_definitions(${target} PRIVATE CL_TARGET_OPENCL_VERSION=120)
  target_link_libraries(${target} PRIVATE gantry::gantry OpenCL::OpenCL)
  add_dependencies(${target} gantry-plugins)
endforeach()
