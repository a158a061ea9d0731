if(NOT TARGET gantry-cpu)
  return()
endif()

gantry_add_test(cpu lanes_test.cpp llvm_test.cpp manifest_test.cpp threads_test.cpp)
target_include_directories(gantry-test-cpu PRIVATE ..)
target_link_libraries(gantry-test-cpu PRIVATE gantry::gantry)
add_dependencies(gantry-test-cpu gantry-plugins)
gantry_add_test_plugin(cpu misdescribe misdescribe.cpp)

include(GantryLLVM)
target_compile_definitions(gantry-test-cpu PRIVATE
  GANTRY_SHARED_LLVM="libLLVM.so.${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR}")

# A plugin that holds a compiler shows none of it to the process.
foreach(plugin clang cpu vulkan)
  if(TARGET gantry-${plugin})
    add_test(NAME exports-${plugin}
      COMMAND ${CMAKE_NM} --dynamic --defined-only $<TARGET_FILE:gantry-${plugin}>)
    set_tests_properties(exports-${plugin} PROPERTIES
      PASS_REGULAR_EXPRESSION "^[0-9a-f]+ T gantry_plugin_entry\n$")
  endif()
endforeach()

# An emulator stands in for processors that lack AVX, and AVX-512. An instruction that such a
# processor does not have ends the test with SIGILL.
find_program(GANTRY_QEMU qemu-x86_64)
if(GANTRY_QEMU)
  foreach(processor qemu64 Haswell)
    add_test(NAME cpu-on-${processor} COMMAND ${GANTRY_QEMU} -cpu ${processor}
      $<TARGET_FILE:gantry-test-cpu> --gtest_brief=1 --gtest_filter=CpuTarget.*)
  endforeach()
endif()
