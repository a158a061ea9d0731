# Each plugin leaves itself out, with a message, where what it needs is not installed.
add_subdirectory(clang)
add_subdirectory(cpu)
add_subdirectory(cuda)
add_subdirectory(library)
add_subdirectory(opencl)
add_subdirectory(passes)
add_subdirectory(vulkan)
