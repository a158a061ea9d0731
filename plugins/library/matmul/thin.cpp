#include <algorithm>
#include <bit>

#include "matmul/factors.hpp"

namespace gantry::embedded {
std::string_view thin_cl();
}  // namespace gantry::embedded

namespace gantry::library::matmul {
namespace {

// A batch of matrices with `length` lines, each `k` long.
struct Lines {
  Memory memory;
  std::uint64_t batch;
  std::uint64_t stride;
  std::uint64_t length;
  std::uint64_t k;
  bool is_along_k;
};

// The defines of thin.cl.
struct Teams {
  std::uint64_t step() const { return k_lanes * unroll; }

  std::uint64_t k_lanes;
  std::uint64_t line_lanes;
  std::uint64_t lines = 1;
  std::uint64_t unroll = 8;
  bool sweeps = false;
};

Teams teams_in_lanes(const Lines& lines, std::uint64_t vectors, std::uint64_t largest_group) {
  if (lines.is_along_k) {
    const bool is_long = lines.k >= 1024;
    const bool has_neighbours = lines.length >= 4 && vectors <= 2;
    return {.k_lanes = is_long ? 64U : 16U,
            .line_lanes = 1,
            .lines = has_neighbours ? (is_long ? 2U : 4U) : 1U,
            .unroll = 2};
  }
  if (lines.length < 8) return {.k_lanes = 16, .line_lanes = 1};
  if (lines.length < 512) return {.k_lanes = 1, .line_lanes = 64};
  return {.k_lanes = 1, .line_lanes = std::min<std::uint64_t>(largest_group, 1024), .sweeps = true};
}

Teams teams_of_threads(const Lines& lines, std::uint64_t group) {
  constexpr std::uint64_t kRow = 32;
  if (lines.is_along_k) {
    const std::uint64_t k_lanes = lines.k >= 4096 ? group : lines.k >= 4 * kRow ? kRow : kRow / 4;
    return {.k_lanes = k_lanes, .line_lanes = group / k_lanes};
  }
  const std::uint64_t line_lanes = lines.k < kRow             ? group
                                   : lines.length <= kRow / 4 ? kRow / 8
                                                              : kRow;
  return {.k_lanes = group / line_lanes, .line_lanes = line_lanes};
}

Teams choose_teams(const Factors& factors, const Lines& lines, std::uint64_t vectors) {
  if (has_lanes(factors.device()))
    return teams_in_lanes(lines, vectors, factors.device().max_group_size);
  return teams_of_threads(lines, std::bit_floor(std::min(factors.device().max_group_size, 256U)));
}

// How much of k one group takes: all, unless that leaves much of the device idle.
std::uint64_t piece_of_k(const Factors& factors, const Lines& lines, const Teams& teams) {
  const std::uint64_t groups_per_unit = has_lanes(factors.device()) ? 2 : 8;
  const std::uint64_t fewest_steps = has_lanes(factors.device()) ? 32 : 2;
  // Rounding errors grow with the length of a running sum.
  constexpr std::uint64_t kMostSteps = 2048;
  const std::uint64_t groups =
      divide_up(lines.length, teams.line_lanes * teams.lines) * lines.batch;
  const std::uint64_t wanted =
      std::max<std::uint64_t>(groups_per_unit * factors.compute_units() / groups, 1);
  return std::clamp(divide_up(lines.k, wanted * teams.step()), fewest_steps, kMostSteps) *
         teams.step();
}

// The program has the defines about the vectors.
void launch_teams(Program& program, const Teams& teams, Memory to, const Lines& lines,
                  Memory vectors, std::uint64_t vectors_stride, std::uint64_t piece) {
  const std::uint64_t along_k = divide_up(lines.k, piece) * teams.k_lanes;
  const std::uint64_t across = divide_up(lines.length, teams.lines);
  const Range range = lines.is_along_k ? Range{.global = {along_k, across, lines.batch},
                                               .local = {teams.k_lanes, teams.line_lanes, 1},
                                               .round_up = true}
                                       : Range{.global = {across, along_k, lines.batch},
                                               .local = {teams.line_lanes, teams.k_lanes, 1},
                                               .round_up = true};
  program.define("IS_ALONG_K", lines.is_along_k)
      .define("K_LANES", teams.k_lanes)
      .define("LINE_LANES", teams.line_lanes)
      .define("LINES", teams.lines)
      .define("UNROLL", teams.unroll)
      .define("SWEEPS", teams.sweeps)
      .launch("multiply_thin", range,
              {to, lines.memory, vectors, Index{lines.length}, Index{lines.k}, Index{lines.stride},
               Index{vectors_stride}, Index{piece}});
}

}  // namespace

void multiply_thin(const Factors& factors) {
  const bool b_is_thin = factors.n <= factors.m;
  const Lines a{factors.a, factors.batch, factors.a_stride,
                factors.m, factors.k,     !factors.a_is_transposed};
  const Lines b{factors.b, factors.batch, factors.b_stride,
                factors.n, factors.k,     factors.b_is_transposed};
  const Lines& matrix = b_is_thin ? a : b;
  const Lines& vectors = b_is_thin ? b : a;
  const Teams teams = choose_teams(factors, matrix, vectors.length);
  const std::uint64_t piece = piece_of_k(factors, matrix, teams);
  const std::uint64_t pieces = divide_up(factors.k, piece);

  Program program = factors.program(embedded::thin_cl(), pieces);
  program.define("FEW", vectors.length)
      .define("VECTORS_ARE_ALONG_K", vectors.is_along_k)
      .define("VECTORS_ARE_COLUMNS", b_is_thin);
  factors.split_along_k(program, pieces, [&](Memory to) {
    launch_teams(program, teams, to, matrix, vectors.memory, vectors.stride, piece);
  });
}

void add_partials(const Factors& factors, Memory partials, std::uint64_t pieces) {
  const std::uint64_t count = factors.output_count();
  const Lines lines{partials, /*batch=*/1, /*stride=*/0, count, pieces, /*is_along_k=*/count == 1};
  Program program = factors.program(embedded::thin_cl(), pieces);
  program.define_type("In", factors.sum_dtype)
      .define_load("LOAD", factors.sum_dtype)
      .define("FEW", 0)
      .define("VECTORS_ARE_ALONG_K", false)
      .define("VECTORS_ARE_COLUMNS", false);
  launch_teams(program, choose_teams(factors, lines, 1), factors.out, lines, partials, 0, pieces);
}

}  // namespace gantry::library::matmul
