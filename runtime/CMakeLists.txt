# The public headers alone: all that a plugin needs.
add_library(gantry-headers INTERFACE)
add_library(gantry::headers ALIAS gantry-headers)
add_library(gantry::sdk ALIAS gantry-headers)
target_include_directories(gantry-headers INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_compile_features(gantry-headers INTERFACE cxx_std_20)

add_library(gantry SHARED
  src/api/buffer.cpp
  src/api/device.cpp
  src/api/error.cpp
  src/api/graph.cpp
  src/api/interop.cpp
  src/api/operation.cpp
  src/api/program.cpp
  src/api/runtime.cpp
  src/api/stream.cpp
  src/device/describe.cpp
  src/device/device.cpp
  src/device/driver.cpp
  src/device/interop.cpp
  src/device/process.cpp
  src/failure.cpp
  src/graph/fusion.cpp
  src/graph/graph.cpp
  src/graph/memories.cpp
  src/graph/placement.cpp
  src/graph/planner.cpp
  src/graph/schedule.cpp
  src/graph/segment.cpp
  src/graph/sequence.cpp
  src/graph/step.cpp
  src/graph/work.cpp
  src/kernel/checks.cpp
  src/kernel/compile.cpp
  src/kernel/compiler_call.cpp
  src/kernel/manifest.cpp
  src/kernel/module.cpp
  src/kernel/portable.cpp
  src/kernel/source.cpp
  src/kernel/translate.cpp
  src/kernel/variants.cpp
  src/launch/binding.cpp
  src/launch/bounds.cpp
  src/launch/facts.cpp
  src/launch/images.cpp
  src/launch/last_launch.cpp
  src/launch/launch.cpp
  src/launch/number.cpp
  src/launch/range.cpp
  src/memory/buffer.cpp
  src/memory/graveyard.cpp
  src/memory/host_copy.cpp
  src/memory/pool.cpp
  src/memory/temporary.cpp
  src/memory/usage.cpp
  src/operation/listing.cpp
  src/operation/plan.cpp
  src/operation/plan_cache.cpp
  src/operation/request.cpp
  src/operation/settled_plan.cpp
  src/runtime.cpp
  src/stream/command.cpp
  src/stream/printer.cpp
  src/stream/progress.cpp
  src/stream/queue.cpp
  src/stream/report.cpp
  src/stream/staging.cpp
  src/stream/stream.cpp
)
add_library(gantry::gantry ALIAS gantry)
gantry_configure_target(gantry)
set_target_properties(gantry PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
  LIBRARY_OUTPUT_DIRECTORY "${GANTRY_LIB_DIR}"
  INSTALL_RPATH "$ORIGIN")
target_include_directories(gantry PRIVATE src)
target_link_libraries(gantry
  PUBLIC gantry::headers
  PRIVATE gantry::support Threads::Threads)
# The library stays mapped, as its plugins do: it has handlers for exit and fork.
target_link_options(gantry PRIVATE
  LINKER:-z,defs LINKER:-z,nodelete LINKER:--exclude-libs,ALL
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

# Plugins, configs and the choice of a device. Boost.DLL is header-only over std::filesystem.
find_package(Boost 1.74 REQUIRED CONFIG)
find_package(yaml-cpp REQUIRED)
target_sources(gantry PRIVATE
  src/api/config.cpp
  src/api/inspect.cpp
  src/choice/choice.cpp
  src/choice/device_list.cpp
  src/choice/device_option.cpp
  src/config/backend_string.cpp
  src/config/check.cpp
  src/config/config.cpp
  src/config/environment.cpp
  src/config/print_yaml.cpp
  src/config/read_yaml.cpp
  src/registry/elf.cpp
  src/registry/factories.cpp
  src/registry/options.cpp
  src/registry/plugin_file.cpp
  src/registry/registry.cpp
  src/setup.cpp
)
target_compile_definitions(gantry PRIVATE BOOST_DLL_USE_STD_FS)
target_link_libraries(gantry PRIVATE
  gantry::support_yaml Boost::headers ${YAML_CPP_LIBRARIES} ${CMAKE_DL_LIBS})

# The disk cache, targets and bundles.
find_path(GANTRY_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_library(GANTRY_XXHASH_LIBRARY xxhash REQUIRED)
target_sources(gantry PRIVATE
  src/aot/bundle.cpp
  src/aot/emit.cpp
  src/aot/stand_in.cpp
  src/aot/stored_fusion.cpp
  src/aot/stored_operation.cpp
  src/aot/target.cpp
  src/aot/transcript.cpp
  src/api/bundle.cpp
  src/api/target.cpp
  src/api/transcript.cpp
  src/cache/build_id.cpp
  src/cache/dependency.cpp
  src/cache/disk_cache.cpp
  src/store/manifest_bytes.cpp
  src/store/seal.cpp
)
target_include_directories(gantry SYSTEM PRIVATE ${GANTRY_XXHASH_INCLUDE_DIR})
target_link_libraries(gantry PRIVATE ${GANTRY_XXHASH_LIBRARY})

# Logs and traces.
find_package(nlohmann_json 3.9 REQUIRED)
target_sources(gantry PRIVATE
  src/journal/device_trace.cpp
  src/journal/journal.cpp
  src/journal/log.cpp
  src/journal/queue_trace.cpp
  src/journal/trace.cpp
  src/journal/trace_format.cpp
)
target_link_libraries(gantry PRIVATE nlohmann_json::nlohmann_json)

# The library is to stay under 1.5 MB, so what no launch or copy runs is optimised for size.
get_target_property(cold_sources gantry SOURCES)
list(FILTER cold_sources INCLUDE REGEX
  "^src/(aot|cache|choice|config|registry|store|setup|device/describe|api/(bundle|config|inspect|target|transcript))")
gantry_optimise_sources($<$<CONFIG:Release>:-Os> ${cold_sources})
