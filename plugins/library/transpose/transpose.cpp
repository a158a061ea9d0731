// transpose: permutes an array's axes.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "gantry/support/text.hpp"
#include "operations.hpp"
#include "program.hpp"

namespace gantry::embedded {
std::string_view transpose_cl();
}  // namespace gantry::embedded

namespace gantry::library {
namespace transpose {
namespace {

// For each axis of the output, the input's.
using Order = std::vector<std::size_t>;

Order order_of(std::string_view text, const Operand& in) {
  const auto rank = static_cast<std::int64_t>(in.rank());
  Order all(in.rank());
  std::iota(all.begin(), all.end(), 0);
  if (text.empty()) {
    in.require_rank_at_least(2);
    std::swap(all[rank - 2], all[rank - 1]);
    return all;
  }
  const bool has_brackets = text.starts_with('[') && text.ends_with(']');
  Order order;
  for (const std::string_view word :
       support::split(has_brackets ? text.substr(1, text.size() - 2) : text, ',')) {
    const std::int64_t axis = support::parse_integer(word).value_or(rank);
    order.push_back(axis < 0 ? axis + rank : axis);
  }
  if (!std::ranges::is_permutation(order, all)) {
    in.refuse(fmt::format(
        "has the shape {}, so 'axes' must list each of its {} axes once, not be '{:.80}'",
        support::shape_text(in.shape), rank, text));
  }
  return order;
}

// As in transpose.cl.
struct Axis {
  std::uint64_t size;
  std::uint64_t in_step;
  std::uint64_t out_step;
};

// The output's fastest first, without those of size 1, and with neighbours that stay so merged.
std::vector<Axis> essential_axes(const Shape& shape, const Order& order) {
  std::vector<Axis> axes;
  std::uint64_t out_step = 1;
  for (auto axis = order.rbegin(); axis != order.rend(); out_step *= shape[*axis++]) {
    const std::uint64_t size = shape[*axis];
    if (size == 1) continue;
    const std::uint64_t in_step = support::product(std::span(shape).subspan(*axis + 1));
    if (!axes.empty() && axes.back().in_step * axes.back().size == in_step) {
      axes.back().size *= size;
    } else {
      axes.push_back({size, in_step, out_step});
    }
  }
  if (axes.empty()) axes.push_back({1, 1, 1});
  return axes;
}

class Mover {
 public:
  Mover(const sdk::OperationRequest& request, sdk::Answer answer, const Operand& in,
        std::vector<Axis> axes)
      : program_(request, answer, embedded::transpose_cl()),
        size_(size_of(in.dtype)),
        others_(std::move(axes)) {
    // Tiles reach past the ends, but never by twice the array.
    program_.define("T", bits_type_name(size_)).define_index(3 * in.count());
  }

  void move() {
    const Axis rows = take(others_.begin());
    const auto dense = std::ranges::find(others_, 1, &Axis::in_step);
    program_.define("IS_DENSE", dense == others_.end());
    if (dense == others_.end()) return gather(rows);

    const bool has_few_columns = dense->size <= kFew && rows.in_step == dense->size;
    const bool has_few_rows = rows.size <= kFew && dense->out_step == rows.size;
    const bool is_small = std::min(rows.size, dense->size) < kShortestTurned;
    if (has_few_columns && rows.size >= kLong) return deal(rows, take(dense), true);
    if (has_few_rows && dense->size >= kLong) return deal(take(dense), rows, false);
    if (is_small) return gather(rows);
    const Axis columns = take(dense);
    has_lanes(program_.device()) ? turn_runs(rows, columns) : turn_tiles(rows, columns);
  }

 private:
  static constexpr std::uint64_t kFew = 8;
  static constexpr std::uint64_t kLong = 32;
  static constexpr std::uint64_t kShortestTurned = 8;

  Axis take(std::vector<Axis>::iterator which) {
    const Axis axis = *which;
    others_.erase(which);
    return axis;
  }

  std::uint64_t other_count() const {
    return std::accumulate(others_.begin(), others_.end(), std::uint64_t{1},
                           [](std::uint64_t count, const Axis& axis) { return count * axis.size; });
  }

  void launch(const char* kernel, const Range& range, std::vector<Argument> sizes) {
    if (others_.empty()) others_.push_back({1, 0, 0});
    sizes.insert(sizes.begin(), {Memory(0), Memory(1), Argument::array(others_)});
    program_.define("OTHERS", others_.size()).launch(kernel, range, sizes);
  }

  void gather(const Axis& rows) {
    launch("gather", {.global = {rows.size, other_count()}}, {Index{rows.in_step}});
  }

  void deal(const Axis& many, const Axis& few, bool makes_planes) {
    program_.define("FEW", few.size).define("MAKES_PLANES", makes_planes);
    launch("deal", {.global = {many.size, other_count()}},
           {Index{makes_planes ? few.out_step : few.in_step}});
  }

  void turn(const char* kernel, const Range& range, const Axis& rows, const Axis& columns) {
    launch(kernel, range,
           {Index{rows.size}, Index{columns.size}, Index{rows.in_step}, Index{columns.out_step}});
  }

  void turn_tiles(const Axis& rows, const Axis& columns) {
    constexpr std::uint64_t kLanes = 32;
    const gantry_device_info& device = program_.device();
    // Small elements move in words, if no word would hang over the end of a row.
    const std::uint64_t per_word = std::max<std::uint64_t>(4 / size_, 1);
    const std::uint64_t pack =
        rows.size % per_word == 0 && columns.size % per_word == 0 ? per_word : 1;
    const std::uint64_t large_tiles = (rows.size / 64) * (columns.size / 64) * other_count();
    const bool is_large = pack == 1 && size_ <= 4 && large_tiles >= 2ULL * device.compute_units;
    const std::uint64_t words = is_large ? 64 : 32;
    const std::uint64_t lines = std::bit_floor(
        std::min<std::uint64_t>(device.max_group_size / kLanes, is_large && size_ == 4 ? 16 : 8));
    const std::uint64_t tile = words * pack;
    program_.define("TILE", words)
        .define("TILE_LANES", kLanes)
        .define("TILE_LINES", lines)
        .define("PACK", pack)
        .define("Held", bits_type_name(std::max<std::size_t>(size_, 4)));
    turn("turn_tiles",
         {.global = {divide_up(rows.size, tile) * kLanes, divide_up(columns.size, tile) * lines,
                     other_count()},
          .local = {kLanes, lines, 1}},
         rows, columns);
  }

  void turn_runs(const Axis& rows, const Axis& columns) {
    constexpr std::uint64_t kCacheLine = 64;
    constexpr std::uint64_t kRuns = 16;
    const std::uint64_t lanes = std::clamp<std::uint64_t>(kCacheLine / size_, 8, 32);
    const std::uint64_t run = size_ <= 2 && columns.size >= 16 ? 16 : kShortestTurned;
    program_.define("RUN", run);
    turn("turn_runs",
         {.global = {divide_up(columns.size, run * kRuns) * lanes,
                     divide_up(rows.size, lanes) * kRuns, other_count()},
          .local = {lanes, kRuns, 1}},
         rows, columns);
  }

  Program program_;
  std::size_t size_;
  std::vector<Axis> others_;
};

struct Transpose {
  static sdk::OperationDescription describe() {
    return {.name = "transpose",
            .help = "Swaps the last two axes, or puts all in a given order",
            .operands = {"out", "in"},
            .options = {sdk::Option::string("axes", "",
                                            "For each axis of out, that of in, such as 2,0,1")}};
  }

  static void answer(const sdk::OperationRequest& request, sdk::Answer answer) {
    const auto [out, in] = operands_of(request, {"out", "in"});
    const Order order = order_of(support::trim(request.options.text("axes")), in);
    Shape shape;
    for (const std::size_t axis : order) shape.push_back(in.shape[axis]);
    out.require_dtype_of(in);
    out.require_shape(shape);
    if (in.count() != 0) Mover(request, answer, in, essential_axes(in.shape, order)).move();
  }
};

}  // namespace
}  // namespace transpose

void add_transpose(const sdk::Registrar& registrar) {
  registrar.add_operation<transpose::Transpose>();
}

}  // namespace gantry::library
