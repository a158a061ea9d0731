# Only Vulkan's headers are needed: the loader is opened at run time.
find_package(Vulkan 1.3 QUIET)
find_package(SPIRV-Headers CONFIG QUIET)
find_package(SPIRV-Tools CONFIG QUIET)
find_package(SPIRV-Tools-opt CONFIG QUIET)
find_package(glslang CONFIG QUIET)
foreach(needed Vulkan::Headers SPIRV-Headers::SPIRV-Headers SPIRV-Tools-opt SPIRV-Tools-static
        glslang::SPIRV gantry::builtins)
  if(NOT TARGET ${needed})
    message(STATUS "Leaving out the vulkan plugin: ${needed} was not found")
    return()
  endif()
endforeach()

gantry_add_plugin(vulkan
  compiler/arithmetic.cpp
  compiler/banks.cpp
  compiler/compiler.cpp
  compiler/dialect.cpp
  compiler/glslang.cpp
  compiler/lavapipe_limits.cpp
  compiler/mesa_faults.cpp
  compiler/nvidia_faults.cpp
  compiler/requirements.cpp
  compiler/rewriting.cpp
  compiler/spirv.cpp
  compiler/target.cpp
  compiler/tuning.cpp
  device/api.cpp
  device/batch.cpp
  device/context.cpp
  device/description.cpp
  device/device.cpp
  device/fma_probe.cpp
  device/interop.cpp
  device/kernel.cpp
  device/memory.cpp
  device/physical_device.cpp
  device/queue.cpp
  device/recording.cpp
  device/sequence.cpp
  device/timeline.cpp
  features.cpp
  native/needs.cpp
  native/program.cpp
  native/reflection.cpp
  plugin.cpp
  shader.cpp
)
gantry_embed_file(gantry-vulkan compiler/integers.glsl glsl_integers)
gantry_embed_file(gantry-vulkan compiler/reals.glsl glsl_reals)
target_include_directories(gantry-vulkan PRIVATE .)
target_compile_definitions(gantry-vulkan PRIVATE VK_NO_PROTOTYPES)
target_link_libraries(gantry-vulkan PRIVATE
  gantry::builtins
  gantry::ir
  gantry::support
  glslang::SPIRV
  glslang::glslang
  glslang::glslang-default-resource-limits
  SPIRV-Headers::SPIRV-Headers
  SPIRV-Tools-opt
  SPIRV-Tools-static
  Threads::Threads
  Vulkan::Headers
)
