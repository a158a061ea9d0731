# The other projects whose code is compiled or linked into each component, each by a file or folder
# of its package. Boost and fmt are left out, as they ask for no notice in machine code.
include_guard(GLOBAL)

# gantry_install_licences_of(<component> <folder> <option of install>...): <folder> is relative to
# the prefix.
function(gantry_install_licences_of component folder)
  set(runtime "${nlohmann_json_DIR}")
  set(cli "${CLI11_DIR}" "${nlohmann_json_DIR}")
  set(plugin-cpu "${LLVM_DIR}")
  set(plugin-clang "${LLVM_DIR}" "${GANTRY_CLANG_RESOURCE_INCLUDE_DIR}/opencl-c-base.h")
  set(plugin-vulkan "${glslang_DIR}" "${SPIRV-Headers_DIR}" "${SPIRV-Tools_DIR}")
  set(conformance "${GTest_DIR}/GTestConfig.cmake")
  if(NOT DEFINED ${component})
    return()
  endif()
  install(CODE "
    include([[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/GantryLicenceTexts.cmake]])
    gantry_install_licences(\"\${CMAKE_INSTALL_PREFIX}/${folder}\" [[${${component}}]])" ${ARGN})
endfunction()
