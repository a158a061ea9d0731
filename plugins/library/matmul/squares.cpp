#include <algorithm>
#include <array>

#include "matmul/factors.hpp"

namespace gantry::embedded {
std::string_view squares_cl();
}  // namespace gantry::embedded

namespace gantry::library::matmul {
namespace {

// The defines of squares.cl, and how many such groups keep a compute unit busy.
struct Square {
  std::uint64_t group() const { return (tile / span) * (tile / span); }
  std::uint64_t local_elements() const { return 4 * depth * (tile + 4); }

  std::uint64_t tile;
  std::uint64_t span;
  std::uint64_t depth;
  std::uint64_t resident;
};

// The fastest first. The last fits every device.
constexpr auto kSquares = std::to_array<Square>(
    {{128, 8, 16, 1}, {128, 8, 8, 1}, {64, 4, 16, 2}, {32, 4, 16, 8}, {32, 4, 8, 8}});

bool fits(const Square& square, const Factors& factors) {
  constexpr std::uint64_t kMostLocalBytes = 40ULL * 1024;  // Leaves room for other groups.
  const gantry_device_info& device = factors.device();
  const std::uint64_t size = size_of(factors.sum_dtype);
  const bool has_registers = square.span == 4 || size == 4 || factors.dtype == GANTRY_DTYPE_FLOAT64;
  return has_registers && square.group() <= device.max_group_size &&
         square.local_elements() * size <= std::min(device.local_memory, kMostLocalBytes);
}

// How a product is shared among groups.
struct Tiling {
  Tiling(const Factors& factors, const Square& shape)
      : square(shape),
        tiles(divide_up(factors.m, shape.tile) * divide_up(factors.n, shape.tile) * factors.batch),
        places(factors.compute_units() * shape.resident) {
    // A piece must be worth the writing and adding of its partial sums.
    const std::uint64_t shortest = std::max<std::uint64_t>(2 * square.tile, 128);
    const std::uint64_t wanted = std::max<std::uint64_t>(places / tiles, 1);
    piece = align_up(std::max(divide_up(factors.k, wanted), shortest), square.depth);
    pieces = divide_up(factors.k, piece);
  }

  // Whether the tiles are mostly filled, and so is the device.
  bool is_thrifty(const Factors& factors) const {
    return 3 * factors.output_count() >= 2 * tiles * square.tile * square.tile &&
           3 * tiles * pieces >= 2 * places * divide_up(tiles * pieces, places);
  }

  Square square;
  std::uint64_t tiles;
  std::uint64_t places;
  std::uint64_t piece;  // Of k.
  std::uint64_t pieces;
};

Tiling choose_tiling(const Factors& factors) {
  for (const Square& square : kSquares) {
    const Tiling tiling(factors, square);
    const bool is_smallest = square.tile == kSquares.back().tile;
    if (fits(square, factors) && (is_smallest || tiling.is_thrifty(factors))) return tiling;
  }
  return {factors, kSquares.back()};
}

}  // namespace

void multiply_squares(const Factors& factors) {
  const Tiling tiling = choose_tiling(factors);
  const Square& square = tiling.square;
  Program program = factors.program(embedded::squares_cl(), tiling.pieces);
  program.define("TILE", square.tile).define("SPAN", square.span).define("DEPTH", square.depth);
  factors.split_along_k(program, tiling.pieces, [&](Memory to) {
    program.launch("multiply_squares",
                   {.global = {divide_up(factors.n, square.tile) * square.group(),
                               divide_up(factors.m, square.tile), factors.batch * tiling.pieces},
                    .local = {square.group(), 1, 1}},
                   {to, factors.a, factors.b, Index{factors.m}, Index{factors.n}, Index{factors.k},
                    Index{factors.a_stride}, Index{factors.b_stride}, Index{factors.batch},
                    Index{tiling.piece}});
  });
}

}  // namespace gantry::library::matmul
