// Jobs that several tests run.
#ifndef GANTRY_TESTS_JOBS_SAMPLE_JOBS_HPP
#define GANTRY_TESTS_JOBS_SAMPLE_JOBS_HPP

#include <numeric>

#include "arrays.hpp"

namespace gantry::test {

// y = 6 * gain * x, in three steps that fuse.
inline constexpr const char* kChainJob = R"(
params: {gain: 2.0}
programs: [k.cl]
buffers:
  x: {file: x.npy, shape: [h, w]}
  doubled: {dtype: float32, shape: [h, w]}
  scaled: {dtype: float32, shape: [h, w]}
  y: {dtype: float32, shape: [h, w]}
steps:
  - {kernel: scale, global: [h*w], args: [doubled, x, 2]}
  - {kernel: scale, global: [h*w], args: [scaled, doubled, gain]}
  - {kernel: scale, global: [h*w], args: [y, scaled, 3]}
outputs: {y: y.npy}
)";

inline constexpr const char* kLinesProgram = R"(
  kernel void amplify(global int* y, global const int* x, int gain) {
    y[get_global_id(0)] += gain * x[get_global_id(0)];
  }
  kernel void add_up(global int* sums, global const int* x, int w) {
    for (int i = 0; i < w; ++i) sums[get_global_id(0)] += x[get_global_id(0) * w + i];
  }
  kernel void tally(global int* histogram, global int* x) {
    atomic_inc(&histogram[x[get_global_id(0)]++ & 3]);
  })";

// Its steps add to what streamed buffers start with, change an input, and keep a running total.
inline constexpr const char* kLinesJob = R"(
params: {gain: 2, size: 4, w: 3}
programs: [lines.cl]
buffers:
  lines: {file: lines.npy, dtype: int32, shape: [h, w]}
  amplified: {dtype: int32, shape: [h, w]}
  sums: {dtype: int32, shape: [h], fill: 100}
  histogram: {dtype: int32, shape: [4]}
steps:
  - {kernel: amplify, global: [h*w], args: [amplified, lines, gain]}
  - {kernel: add_up, global: [h], args: [sums, amplified, w]}
  - {kernel: tally, global: [h*w], args: [histogram, lines]}
batch: {over: h, size: size}
outputs: {sums: sums.npy, lines: lines.bin, histogram: histogram.npy}
)";

inline void save_lines(const std::string& path, std::uint64_t rows) {
  std::vector<int> values(rows * 3);
  std::iota(values.begin(), values.end(), 0);
  save(path, array_of<int>({rows, 3}, values));
}

}  // namespace gantry::test

#endif  // GANTRY_TESTS_JOBS_SAMPLE_JOBS_HPP
