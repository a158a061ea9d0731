// matmul: chooses the way of multiplying that suits the shapes and the device.
#include <algorithm>

#include "matmul/factors.hpp"
#include "operations.hpp"

namespace gantry::embedded {
std::string_view plain_cl();
}  // namespace gantry::embedded

namespace gantry::library {
namespace matmul {
namespace {

void multiply_plainly(const Factors& factors) {
  factors.program(embedded::plain_cl())
      .launch("multiply_plainly", {.global = {factors.output_count()}},
              {factors.out, factors.a, factors.b, Index{factors.m}, Index{factors.n},
               Index{factors.k}, Index{factors.a_stride}, Index{factors.b_stride}});
}

// Many tiny products, or many points times one tiny matrix. Only these are worth a kernel for each
// shape. Returns whether it is such a product.
bool multiply_if_tiny(const Factors& factors) {
  constexpr std::uint64_t kLongestSide = 4;
  constexpr std::uint64_t kFewestItems = 4096;
  const bool is_by_rows = factors.batch == 1 && !factors.a_is_transposed;
  const std::uint64_t rows = is_by_rows ? 1 : factors.m;
  const std::uint64_t items = is_by_rows ? factors.m : factors.batch;
  if (std::max({rows, factors.n, factors.k}) > kLongestSide || items < kFewestItems) return false;
  factors.program(embedded::plain_cl())
      .define("ROWS", rows)
      .define("N", factors.n)
      .define("K", factors.k)
      .define("A_STRIDE", is_by_rows ? factors.k : factors.a_stride)
      .define("B_STRIDE", factors.b_stride)
      .launch("multiply_tiny", {.global = {items}}, {factors.out, factors.a, factors.b});
  return true;
}

// Whether one side is a few vectors, and the other is long in the direction of its memory.
bool is_thin(const Factors& factors) {
  constexpr std::uint64_t kShortest = 16;
  const auto suits = [&](std::uint64_t few, std::uint64_t length, bool is_along_k) {
    return few <= kMostVectors && (factors.k >= kShortest || (!is_along_k && length >= kShortest));
  };
  return factors.n <= factors.m ? suits(factors.n, factors.m, !factors.a_is_transposed)
                                : suits(factors.m, factors.n, factors.b_is_transposed);
}

struct Matmul {
  static sdk::OperationDescription describe() { return support::describe_matmul(); }

  static void answer(const sdk::OperationRequest& request, sdk::Answer answer) {
    const Factors factors(request, answer);
    if (factors.output_count() == 0) return;
    if (factors.k == 0) return multiply_plainly(factors);
    if (multiply_if_tiny(factors)) return;
    if (is_thin(factors)) return multiply_thin(factors);
    if (has_lanes(factors.device())) return multiply_panels(factors);
    constexpr std::uint64_t kSmallSide = 16;
    const bool is_small =
        std::min(factors.m, factors.n) < kSmallSide && factors.k <= 2 * kSmallSide;
    is_small ? multiply_plainly(factors) : multiply_squares(factors);
  }
};

}  // namespace
}  // namespace matmul

void add_matmul(const sdk::Registrar& registrar) { registrar.add_operation<matmul::Matmul>(); }

}  // namespace gantry::library
