find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)

gantry_add_executable(gantry-cli
  src/check.cpp
  src/comparison.cpp
  src/compile.cpp
  src/info.cpp
  src/info_operations.cpp
  src/inspect.cpp
  src/interruption.cpp
  src/main.cpp
  src/progress_bar.cpp
  src/report.cpp
  src/run.cpp)
add_executable(gantry::cli ALIAS gantry-cli)
set_target_properties(gantry-cli PROPERTIES OUTPUT_NAME gantry)
target_compile_definitions(gantry-cli PRIVATE GANTRY_VERSION="${PROJECT_VERSION}")
# Parsing arguments and writing JSON take far longer to optimise than to run.
target_compile_options(gantry-cli PRIVATE -Og)
target_link_libraries(gantry-cli PRIVATE
  gantry::jobs gantry::support CLI11::CLI11 nlohmann_json::nlohmann_json)
