gantry_add_benchmark(growth main.cpp subjects.cpp)
target_link_libraries(gantry-bench-growth PRIVATE gantry-bench-common gantry::jobs)
gantry_optimise_sources(-O1 main.cpp subjects.cpp)

# In a folder that no runtime scans unasked.
add_library(gantry-bench-plugin MODULE plugin.cpp)
gantry_configure_target(gantry-bench-plugin)
set_target_properties(gantry-bench-plugin PROPERTIES
  PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY "${GANTRY_LIB_DIR}/gantry-bench")
target_link_libraries(gantry-bench-plugin PRIVATE gantry::headers ${CMAKE_DL_LIBS})
add_dependencies(gantry-bench-growth gantry-bench-plugin)
install(TARGETS gantry-bench-plugin
  LIBRARY DESTINATION lib/gantry-bench COMPONENT tests EXCLUDE_FROM_ALL)
