include(GantryLLVM)
find_path(GANTRY_CLANG_RESOURCE_INCLUDE_DIR opencl-c-base.h
  PATHS "${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include" NO_DEFAULT_PATH)
if(NOT LLVM_FOUND OR NOT GANTRY_CLANG_RESOURCE_INCLUDE_DIR
   OR NOT EXISTS "${LLVM_LIBRARY_DIR}/libclangFrontend.a")
  message(STATUS "Leaving out the OpenCL C front end: Clang 19's libraries were not found")
  return()
endif()

gantry_add_static_library(gantry-clang-frontend
  src/calls.cpp
  src/constants.cpp
  src/device_builtins.cpp
  src/emitter.cpp
  src/expressions.cpp
  src/flow.cpp
  src/function.cpp
  src/images.cpp
  src/layout.cpp
  src/operators.cpp
  src/options.cpp
  src/parameters.cpp
  src/places.cpp
  src/printf.cpp
  src/program.cpp
  src/routines.cpp
  src/statements.cpp
  src/token_guard.cpp
  src/translate.cpp
  src/value_builtins.cpp
  src/watched_files.cpp
)
add_library(gantry::clang_frontend ALIAS gantry-clang-frontend)
target_include_directories(gantry-clang-frontend PUBLIC include)
target_precompile_headers(gantry-clang-frontend PRIVATE src/clang_ast.hpp)
# Clang's headers must be read as its libraries were built. GCC 12 warns falsely inside them.
target_compile_definitions(gantry-clang-frontend PRIVATE NDEBUG)
target_compile_options(gantry-clang-frontend PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-nonnull>)
gantry_embed_file(gantry-clang-frontend "${GANTRY_CLANG_RESOURCE_INCLUDE_DIR}/opencl-c-base.h"
  opencl_c_base)
gantry_embed_file(gantry-clang-frontend src/prelude.cl opencl_prelude)
set(routines "${PROJECT_SOURCE_DIR}/ir/builtins/routines")
gantry_embed_file(gantry-clang-frontend "${routines}/images.cl" image_routines)
gantry_embed_file(gantry-clang-frontend "${routines}/work_group.cl" work_group_routines)

# Named as files, because Clang's own CMake targets bring in the shared libLLVM.
set(clang_libraries
  Frontend Driver Parse Serialization Sema APINotes Edit Analysis ASTMatchers AST Lex Basic Support)
list(TRANSFORM clang_libraries REPLACE ".+" "${LLVM_LIBRARY_DIR}/libclang\\0.a")
target_link_libraries(gantry-clang-frontend PUBLIC gantry::ir gantry::support ${clang_libraries} Threads::Threads)
gantry_link_llvm(gantry-clang-frontend
  bitreader frontendhlsl frontendopenmp option profiledata support targetparser windowsdriver)

gantry_add_plugin(clang src/plugin.cpp)
target_link_libraries(gantry-clang PRIVATE gantry::clang_frontend)

gantry_add_executable(gantry-cl-to-ir src/cl_to_ir.cpp)
target_link_libraries(gantry-cl-to-ir PRIVATE gantry::clang_frontend)

add_subdirectory("${PROJECT_SOURCE_DIR}/ir/builtins" "${PROJECT_BINARY_DIR}/ir/builtins")
