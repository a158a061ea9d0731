if(NOT TARGET gantry-cpu)
  return()
endif()

gantry_add_test(cpu lanes_test.cpp threads_test.cpp)
target_include_directories(gantry-test-cpu PRIVATE ..)
target_link_libraries(gantry-test-cpu PRIVATE gantry::gantry)
add_dependencies(gantry-test-cpu gantry-plugins)

# An emulator stands in for processors that lack AVX, and AVX-512. An instruction that such a
# processor does not have ends the test with SIGILL.
find_program(GANTRY_QEMU qemu-x86_64)
if(GANTRY_QEMU)
  foreach(processor qemu64 Haswell)
    add_test(NAME cpu-on-${processor} COMMAND ${GANTRY_QEMU} -cpu ${processor}
      $<TARGET_FILE:gantry-test-cpu> --gtest_brief=1 --gtest_filter=CpuTarget.*)
  endforeach()
endif()
