# The public headers alone: all that a plugin needs.
add_library(gantry-headers INTERFACE)
add_library(gantry::headers ALIAS gantry-headers)
target_include_directories(gantry-headers INTERFACE include)
install(DIRECTORY include/ DESTINATION include)
