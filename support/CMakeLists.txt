# Plumbing shared by the runtime, jobs, the command line and plugins. It is not installed.
gantry_add_static_library(gantry-support
  src/file.cpp
  src/suggest.cpp
  src/text.cpp)
add_library(gantry::support ALIAS gantry-support)
target_include_directories(gantry-support PUBLIC include)
target_link_libraries(gantry-support PUBLIC gantry::headers fmt::fmt)
