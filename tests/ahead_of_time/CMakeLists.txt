if(NOT TARGET gantry-cpu)
  return()
endif()

gantry_add_test(ahead-of-time
  bundle_test.cpp
  cache_test.cpp
  locale_test.cpp
  object_test.cpp
  stand_in_test.cpp
  stored_test.cpp
  target_test.cpp
)
target_include_directories(gantry-test-ahead-of-time PRIVATE . ..)
target_link_libraries(gantry-test-ahead-of-time PRIVATE gantry::gantry ${GANTRY_XXHASH_LIBRARY})
target_include_directories(gantry-test-ahead-of-time SYSTEM PRIVATE ${GANTRY_XXHASH_INCLUDE_DIR})
target_precompile_headers(gantry-test-ahead-of-time PRIVATE fixture.hpp)
add_dependencies(gantry-test-ahead-of-time gantry-cli gantry-plugins)
gantry_add_test_data(data ahead-of-time)
