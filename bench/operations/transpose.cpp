// transpose, against a blocked loop on the processor, and cuBLAS or a copy on the GPU.
#include <fmt/core.h>

#include <algorithm>

#include "blas.hpp"
#include "gantry/names.hpp"

namespace gantry::bench::operations {
namespace {

template <typename T>
void transpose_blocks(T* __restrict out, const T* __restrict in, std::int64_t rows,
                      std::int64_t columns) {
  constexpr std::int64_t kBlock = 32;
#pragma omp parallel for collapse(2) if (rows * columns > 50'000)
  for (std::int64_t top = 0; top < rows; top += kBlock) {
    for (std::int64_t left = 0; left < columns; left += kBlock) {
      for (std::int64_t x = left; x < std::min(left + kBlock, columns); ++x) {
        for (std::int64_t y = top; y < std::min(top + kBlock, rows); ++y)
          out[x * rows + y] = in[y * columns + x];
      }
    }
  }
}

template <typename T>
Row transpose_row(std::uint64_t rows, std::uint64_t columns) {
  const auto loop = [=](const Addresses& at) {
    transpose_blocks(at.at<T>(0), at.at<T>(1), rows, columns);
  };
  return {"transpose", fmt::format("{} {}x{}", name_of(dtype_of<T>()), rows, columns), [=] {
            return Problem{.operands = {Data::output(dtype_of<T>(), {columns, rows}),
                                        Data::random(dtype_of<T>(), {rows, columns}, 0, 255)},
                           .host_peer = host_peer("loop", loop),
                           .cuda_peer = std::is_same_v<T, float> ? cublas_transpose(rows, columns)
                                                                 : copy_peer(),
                           .reference = loop};
          }};
}

}  // namespace

void add_transpose_rows(Rows& rows) {
  rows.push_back(transpose_row<float>(256, 256));
  rows.push_back(transpose_row<float>(4096, 8192));
  rows.push_back(transpose_row<float>(5003, 6007));
  rows.push_back(transpose_row<std::uint8_t>(8192, 8192));
  rows.push_back(transpose_row<std::uint8_t>(1U << 24, 3));
}

}  // namespace gantry::bench::operations
