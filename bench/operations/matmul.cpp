// matmul, against OpenBLAS and cuBLAS.
#include <fmt/core.h>

#include "blas.hpp"
#include "gantry/names.hpp"

namespace gantry::bench::operations {
namespace {

Problem product_problem(const ProductShape& shape) {
  const auto [dtype, m, n, k, batch, transposes_a, transposes_b] = shape;
  return {.operands = {Data::output(dtype, {batch, m, n}),
                       Data::random(dtype, transposes_a ? Shape{batch, k, m} : Shape{batch, m, k},
                                    -1, 1),
                       Data::random(dtype, transposes_b ? Shape{batch, n, k} : Shape{batch, k, n},
                                    -2, 1)},
          .settings = {{"transpose_a", fmt::format("{}", transposes_a)},
                       {"transpose_b", fmt::format("{}", transposes_b)}},
          .host_peer = openblas_product(shape),
          .cuda_peer = cublas_product(shape),
          .tolerance = dtype == GANTRY_DTYPE_FLOAT32 ? 3e-5 : 1e-13};
}

}  // namespace

void add_matmul_rows(Rows& rows) {
  constexpr gantry_dtype kFloat = GANTRY_DTYPE_FLOAT32;
  constexpr gantry_dtype kDouble = GANTRY_DTYPE_FLOAT64;
  for (const ProductShape& shape :
       std::initializer_list<ProductShape>{{kFloat, 64, 64, 64},
                                           {kFloat, 256, 256, 256},
                                           {kFloat, 1000, 1000, 1000},
                                           {kFloat, 1000, 1000, 1000, 1, true, true},
                                           {kFloat, 2048, 2048, 2048},
                                           {kDouble, 128, 128, 128},
                                           {kDouble, 2048, 2048, 2048},
                                           {kFloat, 32, 32, 32, 1024},
                                           {kFloat, 4, 4, 4, 65536},
                                           {kFloat, 64, 64, 65536},
                                           {kFloat, 256, 1, 256},
                                           {kFloat, 8192, 1, 4096},
                                           {kFloat, 1, 8192, 4096}}) {
    const std::string size =
        fmt::format("{} {}{}x{}{} by {}x{}{}", name_of(shape.dtype),
                    shape.batch > 1 ? fmt::format("{} of ", shape.batch) : "", shape.m, shape.k,
                    shape.transposes_a ? "'" : "", shape.k, shape.n, shape.transposes_b ? "'" : "");
    rows.push_back({"matmul", size, [shape] { return product_problem(shape); }});
  }
}

}  // namespace gantry::bench::operations
