find_package(nlohmann_json 3.9 REQUIRED)

gantry_add_test(cli cli_test.cpp "${PROJECT_SOURCE_DIR}/cli/src/comparison.cpp")
target_include_directories(gantry-test-cli PRIVATE .. "${PROJECT_SOURCE_DIR}/cli/src")
target_link_libraries(gantry-test-cli PRIVATE gantry::jobs gantry::support nlohmann_json::nlohmann_json)
add_dependencies(gantry-test-cli gantry-cli gantry-plugins)

# Gives the build tree the examples where an install tree has them.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/gantry")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/examples" "${PROJECT_BINARY_DIR}/share/gantry/examples" SYMBOLIC)
