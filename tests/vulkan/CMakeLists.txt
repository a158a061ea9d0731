if(NOT TARGET gantry-vulkan)
  return()
endif()
find_package(Vulkan REQUIRED)
find_package(SPIRV-Headers CONFIG REQUIRED)
find_package(SPIRV-Tools CONFIG REQUIRED)

set(layer_dir "${GANTRY_LIB_DIR}/gantry-test-vulkan")
add_library(gantry-vulkan-disguise SHARED disguise.cpp)
gantry_configure_target(gantry-vulkan-disguise)
set_target_properties(gantry-vulkan-disguise PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${layer_dir}")
target_include_directories(gantry-vulkan-disguise PRIVATE ..)
target_compile_options(gantry-vulkan-disguise PRIVATE -O0)
target_link_libraries(gantry-vulkan-disguise PRIVATE SPIRV-Headers::SPIRV-Headers Vulkan::Headers)
configure_file(disguise.json "${layer_dir}/disguise.json" COPYONLY)
install(DIRECTORY "${layer_dir}" DESTINATION lib COMPONENT tests EXCLUDE_FROM_ALL)

gantry_add_test(vulkan
  compiler_test.cpp
  device_test.cpp
  interop_test.cpp
  native_test.cpp
  vulkan_test.cpp
)
target_include_directories(gantry-test-vulkan PRIVATE ..)
target_link_libraries(gantry-test-vulkan PRIVATE
  gantry::gantry gantry-vulkan-disguise SPIRV-Tools-static Vulkan::Vulkan)
target_precompile_headers(gantry-test-vulkan PRIVATE <gmock/gmock.h> <gantry/gantry.hpp>)
set_property(TARGET gantry-test-vulkan APPEND PROPERTY INSTALL_RPATH "$ORIGIN/../lib/gantry-test-vulkan")
add_dependencies(gantry-test-vulkan gantry-plugins)

# Runs a test program under the validation layer and then `layers`. Any message from the layer is a
# failure.
function(gantry_add_validated_test name program layers)
  add_test(NAME ${name} COMMAND ${program} --gtest_brief=1)
  set(environment
    GANTRY_TEST_BACKENDS=vulkan
    VK_ADD_LAYER_PATH=${layer_dir}
    VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation${layers}
    VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT
    VK_LAYER_DISABLES=VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT)
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${environment}"
    FAIL_REGULAR_EXPRESSION "Validation (Error|Warning|Performance Warning)")
endfunction()

find_file(GANTRY_VALIDATION_LAYER VkLayer_khronos_validation.json
  PATH_SUFFIXES share/vulkan/explicit_layer.d)
if(NOT GANTRY_VALIDATION_LAYER)
  message(STATUS "Leaving out the validated Vulkan tests: the validation layer was not found")
  return()
endif()
gantry_add_validated_test(vulkan-validated gantry-test-vulkan "")
gantry_add_validated_test(conformance-vulkan-validated gantry-test-conformance "")
gantry_add_validated_test(conformance-vulkan-discrete gantry-test-conformance :VK_LAYER_GANTRY_disguise)
