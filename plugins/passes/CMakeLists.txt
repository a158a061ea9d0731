gantry_add_plugin(passes
  checks/bounds.cpp
  fusion/cells.cpp
  fusion/conditions.cpp
  fusion/cost.cpp
  fusion/coverage.cpp
  fusion/footprint.cpp
  fusion/forward_stores.cpp
  fusion/fuse.cpp
  fusion/indices.cpp
  fusion/inline_consumer.cpp
  fusion/inline_producer.cpp
  fusion/join.cpp
  fusion/normalize.cpp
  fusion/reader.cpp
  fusion/schedule.cpp
  fusion/splice.cpp
  fusion/step.cpp
  fusion/sum.cpp
  plugin.cpp
)
target_include_directories(gantry-passes PRIVATE .)
target_link_libraries(gantry-passes PRIVATE gantry::ir)
