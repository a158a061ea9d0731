// What a test can set and see of the fake CUDA driver. It has two GPUs, whose memory is the host's.
// Copies and fills happen at once, and kernels are only recorded.
#pragma once

#include <cuda.h>

#include <array>
#include <cstddef>
#include <string>
#include <vector>

namespace gantry::test {

struct FakeLaunch {
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
  unsigned shared_size;
  std::vector<std::string> arguments;  // The bytes of each of FakeCuda::parameter_sizes.
};

struct FakeCuda {
  int version = 13'000;
  int capability = 90;
  CUresult init_result = CUDA_SUCCESS;
  CUresult wait_result = CUDA_SUCCESS;
  bool refuses_node_updates = false;
  // What every module holds.
  std::vector<std::string> symbols;
  std::vector<std::size_t> parameter_sizes;

  std::array<int, 2> primary_references{};
  std::array<int, 2> primary_retains{};  // Ever.
  int live_objects = 0;                  // Allocations, streams, events, modules and graphs.
  int modules_loaded = 0;                // Ever.
  int graphs_instantiated = 0;           // Ever.
  int nodes_updated = 0;                 // Ever.
  int early_starts = 0;                  // Programmatic edges, ever.
  int calls_in_wrong_context = 0;
  std::vector<FakeLaunch> launches;
};

}  // namespace gantry::test

extern "C" gantry::test::FakeCuda* fake_cuda();
