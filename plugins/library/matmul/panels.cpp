#include <algorithm>
#include <bit>

#include "matmul/factors.hpp"

namespace gantry::embedded {
std::string_view panels_cl();
}  // namespace gantry::embedded

namespace gantry::library::matmul {
namespace {

// A factor as the kernel reads it: the operand itself, or a packed copy.
struct Side {
  Memory memory;
  std::uint64_t stride;
};

Side pack(const Factors& factors, Side side, std::uint64_t length, bool is_along_k,
          std::uint64_t width) {
  constexpr std::uint64_t kDepth = 8;
  const std::uint64_t matrices = side.stride != 0 ? factors.batch : 1;
  const std::uint64_t packed_size = align_up(length, width) * factors.k;
  Program program = factors.program(embedded::panels_cl());
  const Memory panels = program.temporary(factors.sum_dtype, matrices * packed_size);
  program.define("PACK_DEPTH", kDepth)
      .define("IS_ALONG_K", is_along_k)
      .launch("pack",
              {.global = {length, divide_up(factors.k, kDepth), matrices},
               .local = {width, 1, 1},
               .round_up = true},
              {panels, side.memory, Index{length}, Index{factors.k}, Index{side.stride}});
  return {panels, side.stride != 0 ? packed_size : 0};
}

// The defines of panels.cl.
struct Panel {
  explicit Panel(const Factors& factors) {
    const gantry_device_info& device = factors.device();
    const std::uint64_t vector_bytes = std::max(device.vector_bytes, 16U);
    // Three quarters of the registers hold sums. There are 32 if they have 64 bytes, or else 16.
    const std::uint64_t registers_across = vector_bytes >= 64 ? 4 : 2;
    const std::uint64_t parts = support::is_complex(factors.dtype) ? 2 : 1;
    const std::uint64_t one_register = vector_bytes * parts / size_of(factors.sum_dtype);
    const std::uint64_t widest = one_register * registers_across / parts;
    lanes = std::clamp(std::bit_ceil(factors.n), one_register, widest);
    rows = lanes == widest ? 6 : 8;
    const std::uint64_t strip_count =
        divide_up(factors.m, rows) * divide_up(factors.n, lanes) * factors.batch;
    const bool is_tall =
        factors.m >= rows * kManyStrips && strip_count >= 8 * kManyStrips * device.compute_units;
    strips = is_tall ? kManyStrips : kFewStrips;
  }

  static constexpr std::uint64_t kManyStrips = 16;
  static constexpr std::uint64_t kFewStrips = 2;

  std::uint64_t lanes;
  std::uint64_t rows;
  std::uint64_t strips;
};

}  // namespace

void multiply_panels(const Factors& factors) {
  constexpr std::uint64_t kDepth = 256;
  // A smaller factor stays in the cache as it is.
  constexpr std::uint64_t kLargestUnpacked = 128ULL * 1024;
  const Panel panel(factors);
  const auto is_large = [&](std::uint64_t length) {
    return length * factors.k * size_of(factors.dtype) > kLargestUnpacked;
  };
  const bool packs_a = factors.a_is_transposed && is_large(factors.m) && factors.n > panel.lanes;
  const bool packs_b = factors.b_is_transposed || (is_large(factors.n) && factors.n > panel.lanes);

  Side a{factors.a, factors.a_stride};
  Side b{factors.b, factors.b_stride};
  if (packs_a) a = pack(factors, a, factors.m, false, panel.strips * panel.rows);
  if (packs_b) b = pack(factors, b, factors.n, factors.b_is_transposed, panel.lanes);
  factors.program(embedded::panels_cl())
      .define("LANES", panel.lanes)
      .define("ROWS", panel.rows)
      .define("STRIPS", panel.strips)
      .define("DEPTH", kDepth)
      .define("IS_DEEP", factors.k > kDepth)
      .define("A_IS_PACKED", packs_a)
      .define("B_IS_PACKED", packs_b)
      .launch("multiply_panels",
              {.global = {factors.n, divide_up(factors.m, panel.rows), factors.batch},
               .local = {panel.lanes, panel.strips, 1},
               .round_up = true},
              {factors.out, a.memory, b.memory, Index{factors.m}, Index{factors.n},
               Index{factors.k}, Index{a.stride}, Index{b.stride}});
}

}  // namespace gantry::library::matmul
