if(NOT TARGET gantry-cuda)
  return()
endif()

# The compiler's tests need only NVRTC. The rest skip where there is no GPU.
gantry_add_test(cuda compiler.cpp compiler_test.cpp gpu_test.cpp interop_test.cpp)
target_link_libraries(gantry-test-cuda PRIVATE gantry::ir_testing)

# A program of its own, because a process can hold only one libcuda.
gantry_add_test(cuda-driver driver_test.cpp interop_test.cpp)
gantry_add_test_plugin(cuda-driver libcuda fake/driver.cpp)
target_include_directories(gantry-fixture-libcuda SYSTEM PRIVATE "${GANTRY_CUDA_INCLUDE_DIR}")
target_include_directories(gantry-fixture-libcuda PRIVATE ..)
target_link_options(gantry-fixture-libcuda PRIVATE LINKER:-soname,libcuda.so.1)
gantry_add_test_plugin(cuda-driver libnvml fake/nvml.cpp)
target_link_options(gantry-fixture-libnvml PRIVATE LINKER:-soname,libnvidia-ml.so.1)

foreach(target gantry-test-cuda gantry-test-cuda-driver)
  target_include_directories(${target} PRIVATE ..)
  target_include_directories(${target} SYSTEM PRIVATE "${GANTRY_CUDA_INCLUDE_DIR}")
  target_link_libraries(${target} PRIVATE gantry::gantry gantry::support)
  add_dependencies(${target} gantry-plugins)
endforeach()
