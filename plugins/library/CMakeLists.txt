gantry_add_plugin(library
  convert/convert.cpp
  convolve/convolve.cpp
  fft/factors.cpp
  fft/fft.cpp
  fft/launch.cpp
  fft/table.cpp
  fft/tiling.cpp
  histogram/binning.cpp
  histogram/histogram.cpp
  matmul/factors.cpp
  matmul/matmul.cpp
  matmul/panels.cpp
  matmul/squares.cpp
  matmul/thin.cpp
  plugin.cpp
  program.cpp
  reduce/reduce.cpp
  scan/scan.cpp
  sort/sort.cpp
  tiles/walk.cpp
  transpose/transpose.cpp
)
target_include_directories(gantry-library PRIVATE .)
target_link_libraries(gantry-library PRIVATE gantry::support)

# Each <name>.cl becomes `std::string_view gantry::embedded::<name>_cl()`.
foreach(file
  convert/convert.cl
  convolve/convolve.cl
  fft/butterfly.cl
  fft/complex.cl
  fft/ends.cl
  fft/fft.cl
  fft/filter.cl
  histogram/edges.cl
  histogram/histogram.cl
  matmul/factors.cl
  matmul/panels.cl
  matmul/plain.cl
  matmul/squares.cl
  matmul/thin.cl
  prelude.cl
  reduce/reduce.cl
  scan/scan.cl
  sort/digits.cl
  sort/groups.cl
  sort/keys.cl
  sort/ranks.cl
  tiles/teams.cl
  tiles/tiles.cl
  transpose/transpose.cl
)
  cmake_path(GET file STEM name)
  gantry_embed_file(gantry-library ${file} ${name}_cl)
endforeach()
