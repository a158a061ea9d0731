gantry_add_test(support
  file_transaction_test.cpp
  text_test.cpp
)
target_include_directories(gantry-test-support PRIVATE ..)
target_link_libraries(gantry-test-support PRIVATE gantry::support_yaml)
