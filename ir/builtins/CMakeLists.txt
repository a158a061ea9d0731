# The bodies are compiled to IR while building, so a backend needs no Clang to use them.
file(GLOB sources CONFIGURE_DEPENDS *.cl)
set(bodies "${CMAKE_CURRENT_BINARY_DIR}/builtins.gir")
add_custom_command(OUTPUT "${bodies}"
  COMMAND gantry-cl-to-ir builtins.cl --builtins "${bodies}" -- -Werror
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  DEPENDS gantry-cl-to-ir ${sources}
  COMMENT "Compiling the portable built-ins"
  VERBATIM)

gantry_add_static_library(gantry-builtins builtins.cpp)
add_library(gantry::builtins ALIAS gantry-builtins)
target_link_libraries(gantry-builtins PUBLIC gantry::ir)
gantry_embed_file(gantry-builtins "${bodies}" builtin_bodies)
