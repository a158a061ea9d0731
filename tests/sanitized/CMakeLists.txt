# The tests again, on a runtime, jobs, IR, passes and CPU pool that are built with sanitizers.
# Nothing else is compiled twice: not the tests, nor the code that is built on LLVM or Clang.
if(NOT TARGET gantry-cpu)
  message(FATAL_ERROR "GANTRY_BUILD_SANITIZED needs the cpu plugin")
endif()

# What the originals link. Imported targets are seen only in the directory that found them.
find_package(Boost REQUIRED CONFIG)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)

include(twins.cmake)

set(left_out
  # They need the plugins of drivers.
  Llvm.* JobBundles.ServeAnotherTargetFromTheirIr
  # The sanitizers' allocators do not survive a fork amid an allocation.
  *.AChildForkedWhileAnotherThreadIsBusy*
  # They hold their own locks while a fork waits for other threads.
  CompilerCalls.AForkThatWaitsForFusionLetsItCompile
  # The child must abandon its parent's trace, which another thread may have been changing.
  Traces.AreWrittenAtExitButNotByAForkedChild)

# gantry_add_sanitized_test(<name> <filter> [WITH <static library>...])
function(gantry_add_sanitized_test name filter)
  gantry_add_twin(gantry-test-${name} bin ${ARGN})
  add_dependencies(gantry-sanitized-${sanitizer} gantry-test-${name})
  list(JOIN left_out : but_not)
  add_test(NAME ${sanitizer}-${name}
    COMMAND gantry-test-${name}-${sanitizer} --gtest_brief=1 "--gtest_filter=${filter}-${but_not}")
  set_tests_properties(${sanitizer}-${name} PROPERTIES
    LABELS sanitized
    ENVIRONMENT "${sanitizer_options};GANTRY_REQUIRE_BACKENDS=cpu;GANTRY_TEST_BACKENDS=cpu")
endfunction()

# The tree has no plugin that opens a driver, whose leaks and races are not ours to mend.
function(gantry_add_sanitized_tree)
  add_custom_target(gantry-sanitized-${sanitizer})
  add_dependencies(gantry-sanitized-${sanitizer} gantry-clang gantry-library)
  gantry_share_with_twins(share lib/gantry/gantry-clang.so lib/gantry/gantry-library.so
    lib/gantry-tests/conformance lib/gantry-tests/cpu lib/gantry-tests/loading)

  foreach(target gantry gantry-fixture-mock gantry-ir gantry-jobs gantry-passes gantry-support
                 gantry-support-yaml)
    gantry_add_sanitized_objects(${target} ONLY .+)
  endforeach()
  gantry_add_sanitized_objects(gantry-cpu ONLY "execution/.+|plugin" EXCEPT loaded_object)

  gantry_add_twin(gantry lib WITH gantry-support gantry-support-yaml)
  gantry_add_twin(gantry-jobs lib WITH gantry-support gantry-support-yaml)
  gantry_add_twin(gantry-cpu lib/gantry WITH gantry-ir gantry-support)
  gantry_add_twin(gantry-passes lib/gantry WITH gantry-ir)
  gantry_add_twin(gantry-fixture-mock lib/gantry-tests/runtime)
  gantry_share_with_twins(lib/gantry-tests/runtime/portable.so)

  gantry_add_sanitized_test(cpu *)
  gantry_add_sanitized_test(jobs * WITH gantry-support gantry-support-yaml)
  gantry_add_sanitized_test(journal *)
  gantry_add_sanitized_test(runtime *)
endfunction()

block()
  set(sanitizer address)
  set(sanitizer_flags -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  set(sanitizer_options
    ASAN_OPTIONS=detect_leaks=1:detect_stack_use_after_return=1:allocator_may_return_null=1
    UBSAN_OPTIONS=print_stacktrace=1)
  set(tree "${PROJECT_BINARY_DIR}/sanitized/${sanitizer}")
  gantry_add_sanitized_tree()
  gantry_add_sanitized_test(conformance *)

  # These would show the thread sanitizer little that is new.
  gantry_add_twin(gantry-test-probe bin)
  gantry_add_twin(gantry-cli bin WITH gantry-support)
  gantry_add_sanitized_test(ahead-of-time "Bundles.*:Cache.*:Stored.*:Targets.*")
  gantry_add_sanitized_test(checked *)
  gantry_add_sanitized_test(fusion *)
  gantry_add_sanitized_test(ir * WITH gantry-ir)
  gantry_add_sanitized_test(loading * WITH gantry-support)
  gantry_add_sanitized_test(support * WITH gantry-support gantry-support-yaml)
endblock()

block()
  set(sanitizer thread)
  set(sanitizer_flags -fsanitize=thread)
  set(sanitizer_options TSAN_OPTIONS=allocator_may_return_null=1)
  set(tree "${PROJECT_BINARY_DIR}/sanitized/${sanitizer}")
  list(APPEND left_out *.AForkedChildGets*)  # This sanitizer cannot follow a child's new threads.
  gantry_add_sanitized_tree()
  gantry_add_sanitized_test(conformance "Device*:KernelGraphs*:Printing*")
endblock()

add_custom_target(gantry-sanitized ALL)
add_dependencies(gantry-sanitized gantry-sanitized-address gantry-sanitized-thread)
