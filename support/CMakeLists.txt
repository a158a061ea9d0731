# Plumbing shared by the runtime, jobs, the command line and plugins. It is not installed.
gantry_add_static_library(gantry-support
  src/byte_stream.cpp
  src/file.cpp
  src/file_transaction.cpp
  src/fourier.cpp
  src/matrix_product.cpp
  src/native_manifest.cpp
  src/operands.cpp
  src/print_format.cpp
  src/shared_library.cpp
  src/suggest.cpp
  src/text.cpp)
add_library(gantry::support ALIAS gantry-support)
target_include_directories(gantry-support PUBLIC include)
target_link_libraries(gantry-support PUBLIC gantry::headers fmt::fmt PRIVATE ${CMAKE_DL_LIBS})

# Apart from the rest, so that plugins do not depend on yaml-cpp.
find_package(yaml-cpp REQUIRED)
gantry_add_static_library(gantry-support-yaml
  src/yaml/node.cpp
  src/yaml/parse.cpp
  src/yaml/screen.cpp
  src/yaml/variables.cpp)
add_library(gantry::support_yaml ALIAS gantry-support-yaml)
target_link_libraries(gantry-support-yaml PUBLIC gantry::support PRIVATE ${YAML_CPP_LIBRARIES})
