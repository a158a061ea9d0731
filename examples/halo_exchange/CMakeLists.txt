cmake_minimum_required(VERSION 3.20)
project(halo_exchange LANGUAGES C CXX)

find_package(gantry 0.1 REQUIRED)
find_package(MPI REQUIRED COMPONENTS C)

add_executable(halo_exchange main.cpp)
target_compile_definitions(halo_exchange PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(halo_exchange PRIVATE gantry::gantry MPI::MPI_C)
gantry_embed_kernels(halo_exchange heat SOURCE heat.cl IR_ONLY)
