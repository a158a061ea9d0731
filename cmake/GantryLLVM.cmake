# LLVM 19, linked statically so that it cannot meet the LLVM of the host, Mesa or PoCL.
include_guard()

# LLVM's package adds these for a whole build unless they exist. Imported ones stay in this directory.
foreach(target acc_gen intrinsics_gen omp_gen
    AArch64TargetParserTableGen ARMTargetParserTableGen RISCVTargetParserTableGen)
  if(NOT TARGET ${target})
    add_library(${target} INTERFACE IMPORTED)
  endif()
endforeach()
find_package(LLVM 19.1 CONFIG QUIET HINTS /usr/lib/llvm-19)

# gantry_link_llvm(<target> <component>...)
function(gantry_link_llvm target)
  llvm_map_components_to_libnames(libraries ${ARGN})
  target_include_directories(${target} SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
  target_link_libraries(${target} PUBLIC ${libraries})
endfunction()
