find_package(nlohmann_json 3.9 REQUIRED)

gantry_add_test(journal log_test.cpp trace_test.cpp)
target_link_libraries(gantry-test-journal PRIVATE
  gantry-conformance-harness nlohmann_json::nlohmann_json)
add_dependencies(gantry-test-journal gantry-plugins gantry-fixture-mock gantry-fixture-portable)
