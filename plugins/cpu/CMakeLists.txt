include(GantryLLVM)
if(NOT LLVM_FOUND OR NOT TARGET gantry::builtins OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  message(STATUS "Leaving out the cpu plugin: it needs x86-64, and LLVM and Clang 19")
  return()
endif()

gantry_add_static_library(gantry-cpu-codegen
  codegen/access.cpp
  codegen/addresses.cpp
  codegen/arithmetic.cpp
  codegen/atomics.cpp
  codegen/compile.cpp
  codegen/control.cpp
  codegen/float_to_integer.cpp
  codegen/frame.cpp
  codegen/instructions.cpp
  codegen/integers.cpp
  codegen/interleave.cpp
  codegen/line_tables.cpp
  codegen/machine_code.cpp
  codegen/maths.cpp
  codegen/nearby.cpp
  codegen/outline.cpp
  codegen/regions.cpp
  codegen/scatter.cpp
  codegen/simd.cpp
  codegen/streams.cpp
  codegen/strides.cpp
  codegen/sweep.cpp
  codegen/unanimity.cpp
  codegen/width.cpp
  codegen/window.cpp
)
target_include_directories(gantry-cpu-codegen PUBLIC .)
target_link_libraries(gantry-cpu-codegen PUBLIC gantry::ir gantry::builtins)
target_precompile_headers(gantry-cpu-codegen PRIVATE <llvm/IR/IRBuilder.h> <llvm/IR/Module.h>)
gantry_link_llvm(gantry-cpu-codegen passes runtimedyld x86codegen aarch64codegen)

gantry_add_plugin(cpu
  ahead_of_time/header.cpp
  ahead_of_time/object.cpp
  compiler.cpp
  execution/bell.cpp
  execution/division.cpp
  execution/fork_guard.cpp
  execution/kernel.cpp
  execution/launch_tasks.cpp
  execution/loaded_object.cpp
  execution/memory.cpp
  execution/queue.cpp
  execution/scheduler.cpp
  execution/sequence.cpp
  execution/task.cpp
  execution/threads.cpp
  host.cpp
  openblas/library.cpp
  openblas/matmul.cpp
  plugin.cpp
  target.cpp
)
target_link_libraries(gantry-cpu PRIVATE gantry-cpu-codegen gantry::support Threads::Threads ${CMAKE_DL_LIBS})
gantry_embed_file(gantry-cpu ahead_of_time/launcher.h c_launcher)
