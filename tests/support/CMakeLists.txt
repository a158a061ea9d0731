gantry_add_test(support
  text_test.cpp
)
target_link_libraries(gantry-test-support PRIVATE gantry::support_yaml)
