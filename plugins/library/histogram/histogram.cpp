// histogram: each group counts a chunk in local memory, and the groups' counts are then summed.
// Bins that are too many for that are counted in global memory.
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "histogram/binning.hpp"
#include "operations.hpp"
#include "reduce/reduce.hpp"

namespace gantry::embedded {
std::string_view edges_cl();
std::string_view histogram_cl();
}  // namespace gantry::embedded

namespace gantry::library {
namespace {

constexpr std::uint64_t kMostBins = std::uint64_t{1} << 30;

class Counting {
 public:
  Counting(const sdk::OperationRequest& request, sdk::Answer answer, const Binning& binning,
           const AxisSplit& shape)
      : request_(request),
        answer_(answer),
        binning_(binning),
        bins_(binning.bins.count),
        walk_(Walk::for_counting(request.device, shape, size_of(binning.dtype),
                                 binning.method != Binning::Shift && !has_bytes())),
        program_(request, answer,
                 fmt::format("{}{}{}", embedded::tiles_cl(), embedded::edges_cl(),
                             embedded::histogram_cl())) {
    binning.define_in(program_);
    walk_.define_in(program_);
    program_.define("Out", "uint");
  }

  void count(const Operand& counts, const Operand& in) {
    // Few sizes, for each is a program.
    const std::uint64_t room = std::bit_ceil(std::max<std::uint64_t>(bins_, 256));
    const std::uint64_t counters = std::max<std::uint64_t>(
        room, std::min<std::uint64_t>(4096, std::bit_floor(device().local_memory / 8)));
    const std::uint64_t edges = binning_.method == Binning::Shift ? 0 : room;
    constexpr std::uint64_t kSpare = 2048;
    if (counters * 4 + edges * size_of(binning_.value_type()) + kSpare > device().local_memory) {
      return count_in_memory(counts, in);
    }
    program_.define("COUNTERS", counters)
        .define("EDGES", edges)
        .define("BYTES", bytes_are_bins() ? "AS_BINS"
                         : has_bytes()    ? "TALLIED"
                                          : "0");
    count_in_groups(counts, in, counters);
  }

 private:
  const gantry_device_info& device() const { return request_.device; }
  bool has_bytes() const { return size_of(binning_.dtype) == 1; }
  bool bytes_are_bins() const {
    const auto& bins = binning_.bins;
    return binning_.dtype == GANTRY_DTYPE_UINT8 && binning_.method == Binning::Shift &&
           bins.shift == 0 && bins.origin == 0 && bins.highest == 255 && bins.last == 255;
  }

  // A chunk should be long enough to pay for clearing and summing its counters.
  Cutting cutting() const {
    const std::uint64_t least = divide_up(4 * bins_, walk_.tile_size());
    if (has_few_cores(device())) {
      const std::uint64_t worth_a_thread = least + (1 << 14) / walk_.tile_size();
      return {.uncut = 2 * worth_a_thread,
              .least = worth_a_thread,
              .most = 1 << 24,
              .groups_per_unit = 4};
    }
    const std::uint64_t most = 64;
    return {.uncut = 4, .least = std::min(least, most), .most = most, .groups_per_unit = 4};
  }

  void count_in_groups(const Operand& counts, const Operand& in, std::uint64_t counters) {
    walk_.cut(device(), cutting());
    const std::uint64_t most_copies = has_few_cores(device()) ? 1 : 32;
    const std::uint64_t counted = has_bytes() && !bytes_are_bins() ? 256 : bins_;
    const auto copies = static_cast<std::int32_t>(std::bit_floor(
        std::clamp<std::uint64_t>(std::min(counters, walk_.span / 16) / counted, 1, most_copies)));
    const auto launch = [&](Memory out) {
      program_.launch("count_in_groups", walk_.range(),
                      {out, in, walk_.layout(), Argument::bytes(binning_.bins), copies});
    };
    if (walk_.chunks() == 1) {
      program_.define_type("Out", counts.dtype);
      return launch(counts);
    }
    const Memory partial = partial_counts(walk_.chunks());
    launch(partial);
    sum(counts, partial, walk_.chunks());
  }

  void count_in_memory(const Operand& counts, const Operand& in) {
    walk_.cut(device(), {.uncut = 1, .least = 1, .most = 64, .groups_per_unit = 16});
    const std::uint64_t chunks_per_slice = UINT32_MAX / walk_.span;
    const std::uint64_t slices = divide_up(walk_.chunks(), chunks_per_slice);
    const std::uint64_t edge_count = binning_.method == Binning::Shift ? 0 : bins_ + 1;
    const Memory partial = partial_counts(slices);
    const Memory edges = program_.temporary(binning_.value_type(), edge_count + 1);
    const Argument bins = Argument::bytes(binning_.bins);
    program_.define("COUNTERS", 0);
    program_.launch("clear_counters", {.global = {counts.count() * slices}}, {partial});
    program_.launch("list_edges", {.global = {edge_count}}, {edges, bins});
    program_.launch("count_in_memory", walk_.range(),
                    {partial, in, edges, walk_.layout(), bins, slices, chunks_per_slice});
    sum(counts, partial, slices);
  }

  Memory partial_counts(std::uint64_t parts) const {
    return program_.temporary(GANTRY_DTYPE_UINT32, walk_.shape.outer * parts * bins_);
  }

  void sum(const Operand& counts, Memory partial, std::uint64_t parts) const {
    Reducer{request_, answer_, {Combination::Sum, counts.dtype}}.reduce(
        counts, {partial, GANTRY_DTYPE_UINT32}, {1, walk_.shape.outer, parts, bins_});
  }

  const sdk::OperationRequest& request_;
  sdk::Answer answer_;
  const Binning& binning_;
  std::uint64_t bins_;
  Walk walk_;
  Program program_;
};

// Counts with one axis are of the whole array, and others of each row.
AxisSplit rows_to_count(const Operand& counts, const Operand& in) {
  counts.require_rank_at_least(1);
  if (counts.shape.back() == 0 || counts.shape.back() > kMostBins) {
    counts.refuse(
        fmt::format("has {} bins, but must have from 1 to {}", counts.shape.back(), kMostBins));
  }
  if (counts.rank() == 1) return {0, 1, in.count(), 1};
  Shape expected = in.rank() == 0 ? Shape{1} : in.shape;
  expected.back() = counts.shape.back();
  counts.require_shape(expected);
  return in.split(-1);
}

struct Histogram {
  sdk::OperationDescription describe() const {
    using sdk::Option;
    return {.name = "histogram",
            .help = "Counts values into even bins, as many as the last axis of counts has",
            .operands = {"counts", "in"},
            .options = {Option::real("low", "0", "The first bin's lower edge"),
                        Option::real("high", "inf",
                                     "The last bin's upper edge, which it includes. "
                                     "If it is left out, each integer has a bin")}};
  }

  void answer(const sdk::OperationRequest& request, sdk::Answer answer) const {
    const auto [counts, in] = operands_of(request, {"counts", "in"});
    require_ordered(in);
    AxisSplit shape = rows_to_count(counts, in);
    require_room(counts, shape.length, "a count");
    const auto binning = Binning::of(in, static_cast<std::int32_t>(counts.shape.back()),
                                     request.options.real("low"), request.options.real("high"));
    if (binning.counts_nothing) shape.length = 0;
    if (counts.count() != 0) Counting(request, answer, binning, shape).count(counts, in);
  }
};

}  // namespace

void add_histogram(const sdk::Registrar& registrar) { registrar.add_operation<Histogram>(); }

}  // namespace gantry::library
