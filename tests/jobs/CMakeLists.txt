gantry_add_test(jobs
  array_files_test.cpp
  batch_test.cpp
  job_bundle_test.cpp
  job_errors_test.cpp
  job_graph_test.cpp
  job_test.cpp
  yaml_test.cpp)
find_package(ZLIB REQUIRED)
target_include_directories(gantry-test-jobs PRIVATE .. ${GANTRY_TURBOJPEG_INCLUDE_DIR})
target_link_libraries(gantry-test-jobs PRIVATE
  gantry::jobs gantry::support_yaml ZLIB::ZLIB ${GANTRY_TURBOJPEG_LIBRARY})
add_dependencies(gantry-test-jobs gantry-plugins)
