// The portable operations: each is written once in OpenCL C, and serves every backend.
#include "operations.hpp"

GANTRY_PLUGIN("library", GANTRY_PLUGIN_VERSION, registrar) {
  gantry::library::add_convert(registrar);
  gantry::library::add_convolve(registrar);
  gantry::library::add_matmul(registrar);
  gantry::library::add_transpose(registrar);
  gantry::library::add_fft(registrar);
  gantry::library::add_histogram(registrar);
  gantry::library::add_reduce(registrar);
  gantry::library::add_scan(registrar);
  gantry::library::add_sorts(registrar);
}
