// Random OpenCL C programs whose results the standard defines. Each seed gives one kernel.
//
// Most of a driver's time goes to starting a compile, so a batch of kernels shares an entry point
// and a launch. Each has its own local memory and its own part of the output.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace gantry::random {

// Seeds that are equal when divided by this form a batch.
inline constexpr std::uint64_t kBatchSize = 4;

// Takes (global uint* output, global const uint* input, uint n).
inline constexpr const char* kEntryPoint = "run";

inline constexpr unsigned kInputWords = 1024;
// A kernel's output is some totals, then a word for each work-item, then a row for each.
inline constexpr unsigned kTotalWords = 4;
inline constexpr unsigned kRowWords = 4;

using Words = std::vector<std::uint32_t>;

struct Seeds {
  std::uint64_t first;
  std::uint64_t end;

  std::uint64_t count() const { return end - first; }
  auto operator<=>(const Seeds&) const = default;
};

struct Launch {
  std::array<std::size_t, 3> global, local, offset;
  std::uint32_t n;
  Words input;

  std::size_t group_size() const { return local[0] * local[1] * local[2]; }
  std::size_t items() const { return global[0] * global[1] * global[2]; }
  std::size_t words_per_kernel() const { return kTotalWords + items() * (1 + kRowWords); }
};

struct RandomProgram {
  std::string source;
  Launch launch;
  Words output;  // Before the launch.
};

// The seeds must lie in one batch. A kernel is the same whichever others come with it.
RandomProgram generate_program(Seeds seeds);

}  // namespace gantry::random
