# One libFuzzer program for all readers. The preset `fuzz` instruments it and the libraries.
gantry_add_executable(gantry-fuzz
  binary_readers.cpp
  main.cpp
  site.cpp
  text_readers.cpp)
target_include_directories(gantry-fuzz PRIVATE ..)
target_include_directories(gantry-fuzz SYSTEM PRIVATE ${GANTRY_XXHASH_INCLUDE_DIR})
target_link_libraries(gantry-fuzz PRIVATE gantry::jobs gantry::ir ${GANTRY_XXHASH_LIBRARY})
target_link_options(gantry-fuzz PRIVATE -fsanitize=fuzzer)
# libFuzzer looks for its optional entry points by name.
set_target_properties(gantry-fuzz PROPERTIES CXX_VISIBILITY_PRESET default)

# Clang puts the sanitizers' runtime in the program alone.
foreach(library gantry gantry-jobs)
  target_link_options(${library} PRIVATE LINKER:-z,undefs)
endforeach()
