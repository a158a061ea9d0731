#include "matmul/factors.hpp"

#include <algorithm>

namespace gantry::embedded {
std::string_view factors_cl();
}  // namespace gantry::embedded

namespace gantry::library::matmul {
namespace {

// Integers are added as unsigned ones, which wrap.
gantry_dtype sum_dtype_of(gantry_dtype dtype) {
  if (dtype == GANTRY_DTYPE_FLOAT16) return GANTRY_DTYPE_FLOAT32;
  if (!is_integer(dtype)) return dtype;
  return size_of(dtype) == 8 ? GANTRY_DTYPE_UINT64 : GANTRY_DTYPE_UINT32;
}

}  // namespace

Factors::Factors(const sdk::OperationRequest& asked, sdk::Answer steps)
    : MatrixProduct(from(asked)), request(asked), answer(steps), sum_dtype(sum_dtype_of(dtype)) {}

Program Factors::program(std::string_view source, std::uint64_t pieces) const {
  // Tiles and panels reach past the ends by less than this.
  constexpr std::uint64_t kOverhang = 256;
  const std::uint64_t a_reach = (a_stride != 0 ? batch : 1) * (m + kOverhang) * k;
  const std::uint64_t b_reach = (b_stride != 0 ? batch : 1) * (n + kOverhang) * k;
  Program result(request, answer, std::string(embedded::factors_cl()).append(source));
  result.define_type("In", dtype)
      .define_type("Out", dtype)
      .define_type("Sum", sum_dtype)
      .define_load("LOAD", dtype)
      .define_store("STORE", dtype)
      .define_index(std::max({a_reach, b_reach, pieces * output_count()}))
      .define("IS_COMPLEX", support::is_complex(dtype))
      .define("A_IS_ALONG_K", !a_is_transposed)
      .define("B_IS_ALONG_K", b_is_transposed);
  return result;
}

void Factors::split_along_k(Program& program, std::uint64_t pieces,
                            const std::function<void(Memory)>& launch) const {
  if (pieces == 1) return launch(out);
  const Memory partials = program.temporary(sum_dtype, pieces * output_count());
  program.define_type("Out", sum_dtype).define_store("STORE", sum_dtype);
  launch(partials);
  add_partials(*this, partials, pieces);
}

}  // namespace gantry::library::matmul
