// sort and its variants: stable, along the last axis. The length of a row decides how:
//
// - in short rows each key counts those that go before it;
// - on a GPU, rows that fit a tile are sorted in local memory;
// - others take a pass for each byte of the key, from the lowest: the digits of each chunk are
//   counted, the counts are scanned, and the keys are dealt out.
#include <fmt/core.h>

#include <array>
#include <optional>

#include "operations.hpp"
#include "scan/scan.hpp"

namespace gantry::embedded {
std::string_view keys_cl();
std::string_view ranks_cl();
std::string_view digits_cl();
std::string_view groups_cl();
}  // namespace gantry::embedded

namespace gantry::library {
namespace {

constexpr std::uint64_t kDigits = 256;
constexpr std::uint32_t kKeysPerWorkItem = 17;  // Its tiles fit what usual_group_size allows for.

// Keys and the values that go with them. As an input with no values, it may stand for positions.
struct Records {
  std::optional<Memory> keys;
  std::optional<Memory> values = {};
};

std::uint64_t infinity_bits(gantry_dtype dtype) {
  switch (dtype) {
    case GANTRY_DTYPE_FLOAT16: return 0x7c00;
    case GANTRY_DTYPE_FLOAT32: return 0x7f80'0000;
    case GANTRY_DTYPE_FLOAT64: return 0x7ff0'0000'0000'0000;
    default: return 0;
  }
}

// See order_of in keys.cl.
std::uint64_t bits_to_flip(gantry_dtype dtype, bool descends) {
  const std::uint64_t sign = std::uint64_t{1} << (8 * size_of(dtype) - 1);
  return (support::is_signed_integer(dtype) ? sign : 0) ^ (descends ? sign * 2 - 1 : 0);
}

class Sorter {
 public:
  Sorter(const sdk::OperationRequest& request, sdk::Answer answer, const Operand& keys)
      : request_(request),
        answer_(answer),
        dtype_(keys.dtype),
        shape_(request.options.boolean("flatten") ? AxisSplit{0, 1, keys.count(), 1}
                                                  : keys.split(-1)),
        flip_(bits_to_flip(keys.dtype, request.options.boolean("descending"))) {
    require_ordered(keys);
  }

  std::uint64_t length() const { return shape_.length; }

  void sort(const Records& out, const Records& in, std::size_t value_size) {
    value_size_ = value_size;
    if (shape_.outer == 0 || shape_.length == 0) return;
    if (suits_ranks()) return sort_by_rank(out, in);
    const Walk walk = moving_walk();
    if (shape_.length <= walk.tile_size()) return sort_tiles(out, in, walk);
    sort_by_passes(out, in, walk);
  }

 private:
  // Its work grows with the square of the length, but a GPU has time to spare for a small array.
  bool suits_ranks() const {
    if (has_few_cores(request_.device)) return shape_.length <= 192;
    const std::uint64_t idle_items = std::uint64_t{256} * request_.device.compute_units;
    return shape_.length <= (shape_.outer * shape_.length <= idle_items ? 512 : 48);
  }

  Walk moving_walk() const {
    const gantry_device_info& device = request_.device;
    Walk walk{.shape = shape_};
    if (has_few_cores(device)) {
      walk.cut(device, {.uncut = 1 << 15, .least = 1 << 14, .most = 1 << 30, .groups_per_unit = 2});
    } else {
      walk.team = usual_group_size(device);
      walk.vectors = kKeysPerWorkItem;
      walk.span = walk.tile_size();
    }
    return walk;
  }

  gantry_dtype count_type() const {
    return shape_.length > UINT32_MAX ? GANTRY_DTYPE_UINT64 : GANTRY_DTYPE_UINT32;
  }

  Program program(std::string_view source, const Records& out, const Records& in) const {
    const std::size_t size = size_of(dtype_);
    Program program(request_, answer_, source);
    program.define("Key", bits_type_name(size))
        .define("Order", size > 4 ? "ulong" : "uint")
        .define("INFINITY_BITS", infinity_bits(dtype_))
        .define("KEEPS_KEYS", out.keys.has_value())
        .define("VALUES", !out.values ? "NO_VALUES"
                          : in.values ? "GIVEN_VALUES"
                                      : "POSITIONS");
    if (out.values) program.define("Value", bits_type_name(value_size_));
    return program;
  }

  Program tiled_program(const Records& out, const Records& in, const Walk& walk,
                        bool sorts_tiles) const {
    Program tiled = program(
        fmt::format("{}{}{}{}{}", embedded::tiles_cl(), embedded::teams_cl(), embedded::keys_cl(),
                    embedded::digits_cl(), sorts_tiles ? embedded::groups_cl() : ""),
        out, in);
    tiled.define("In", "Key").define_type("Out", count_type());
    Combination{Combination::Sum, GANTRY_DTYPE_UINT32}.define_in(tiled);
    walk.define_in(tiled);
    return tiled;
  }

  // BUFFERS in keys.cl, and then `rest`.
  static std::vector<Argument> arguments(const Records& out, const Records& in,
                                         std::initializer_list<Argument> rest) {
    std::vector<Argument> all;
    for (const auto& memory : {out.keys, out.values, in.keys, in.values}) {
      if (memory) all.emplace_back(*memory);
    }
    all.insert(all.end(), rest);
    return all;
  }

  void sort_by_rank(const Records& out, const Records& in) const {
    program(fmt::format("{}{}", embedded::keys_cl(), embedded::ranks_cl()), out, in)
        .launch("sort_by_rank", {.global = {shape_.length, shape_.outer}},
                arguments(out, in, {static_cast<std::int32_t>(shape_.length), flip_}));
  }

  void sort_tiles(const Records& out, const Records& in, const Walk& walk) const {
    const auto length = static_cast<std::uint32_t>(shape_.length);
    const auto each = static_cast<std::uint32_t>(
        std::min<std::uint64_t>(walk.tile_size() / length, shape_.outer));
    const std::uint32_t group = walk.group_size();
    tiled_program(out, in, walk, true)
        .launch("sort_tiles", {.global = {divide_up(shape_.outer, each) * group}, .local = {group}},
                arguments(out, in, {shape_.outer, length, each, flip_}));
  }

  Records temporary_records(bool has_values) const {
    const std::uint64_t count = shape_.outer * shape_.length;
    Records records{Memory(answer_.temporary(count * size_of(dtype_)))};
    if (has_values) records.values = Memory(answer_.temporary(count * value_size_));
    return records;
  }

  // Only the last pass writes the outputs, so that a graph may fuse what reads them.
  void sort_by_passes(const Records& out, Records in, const Walk& moving) const {
    const gantry_device_info& device = request_.device;
    const bool sorts_tiles = !has_few_cores(device);
    Walk counting = Walk::for_counting(device, shape_, size_of(dtype_), false);
    counting.span = moving.span;
    const Program counter = tiled_program({}, {}, counting, false);
    const AxisSplit counts_shape{0, shape_.outer, kDigits * moving.chunks(), 1};
    const TypedMemory counts(
        counter.temporary(count_type(), counts_shape.outer * counts_shape.length), count_type());

    std::vector<Records> spares;
    const auto passes = static_cast<std::int32_t>(size_of(dtype_));
    for (std::int32_t pass = 0; pass < passes; ++pass) {
      const bool is_last = pass == passes - 1;
      if (!is_last && pass < 2) spares.push_back(temporary_records(out.values.has_value()));
      const Records& to = is_last ? out : spares[pass % 2];
      counter.launch("count_digits", counting.range(),
                     {counts.memory, *in.keys, counting.layout(), flip_, 8 * pass});
      scan({request_, answer_, {Combination::Sum, count_type()}}, Scanning::Exclusive, counts,
           counts, counts_shape);
      tiled_program(to, in, moving, sorts_tiles)
          .launch(sorts_tiles ? "scatter_tiles" : "deal_keys", moving.range(),
                  arguments(to, in, {counts.memory, moving.layout(), flip_, 8 * pass}));
      in = to;
    }
  }

  const sdk::OperationRequest& request_;
  sdk::Answer answer_;
  gantry_dtype dtype_;
  AxisSplit shape_;
  std::uint64_t flip_;
  std::size_t value_size_ = 0;
};

sdk::OperationDescription describe_sort(const char* name, const char* help,
                                        std::vector<const char*> operands,
                                        std::uint32_t output_count) {
  using sdk::Option;
  return {.name = name,
          .help = help,
          .operands = std::move(operands),
          .options = {Option::boolean("descending", false, "Largest first; NaNs are still last"),
                      Option::boolean("flatten", false, "Sort the whole array, not each row")},
          .output_count = output_count};
}

void require_like(const Operand& out, const Operand& in) {
  out.require_dtype_of(in);
  out.require_shape(in.shape);
}

void require_indices(const Operand& indices, const Operand& keys, std::uint64_t length) {
  indices.require_shape(keys.shape);
  require_room(indices, length == 0 ? 0 : length - 1, "an index");
}

struct Sort {
  sdk::OperationDescription describe() const {
    return describe_sort("sort", "Sorts each row", {"out", "in"}, 1);
  }
  void answer(const sdk::OperationRequest& request, sdk::Answer answer) const {
    const auto [out, in] = operands_of(request, {"out", "in"});
    Sorter sorter(request, answer, in);
    require_like(out, in);
    sorter.sort({out}, {in}, 0);
  }
};

struct ArgSort {
  sdk::OperationDescription describe() const {
    return describe_sort("argsort", "The indices that sort each row, stably", {"indices", "in"}, 1);
  }
  void answer(const sdk::OperationRequest& request, sdk::Answer answer) const {
    const auto [indices, in] = operands_of(request, {"indices", "in"});
    Sorter sorter(request, answer, in);
    require_indices(indices, in, sorter.length());
    sorter.sort({std::nullopt, indices}, {in}, size_of(indices.dtype));
  }
};

struct SortWithIndices {
  sdk::OperationDescription describe() const {
    return describe_sort("sort_with_indices",
                         "Sorts each row stably, and says where each value was",
                         {"out", "indices", "in"}, 2);
  }
  void answer(const sdk::OperationRequest& request, sdk::Answer answer) const {
    const auto [out, indices, in] = operands_of(request, {"out", "indices", "in"});
    Sorter sorter(request, answer, in);
    require_like(out, in);
    require_indices(indices, in, sorter.length());
    sorter.sort({out, indices}, {in}, size_of(indices.dtype));
  }
};

struct SortByKey {
  sdk::OperationDescription describe() const {
    return describe_sort("sort_by_key", "Sorts each row of keys stably, and their values with them",
                         {"keys_out", "values_out", "keys", "values"}, 2);
  }
  void answer(const sdk::OperationRequest& request, sdk::Answer answer) const {
    const auto [keys_out, values_out, keys, values] =
        operands_of(request, {"keys_out", "values_out", "keys", "values"});
    Sorter sorter(request, answer, keys);
    require_like(keys_out, keys);
    values.require_shape(keys.shape);
    values_out.require_dtype_of(values);
    values_out.require_shape(keys.shape);
    sorter.sort({keys_out, values_out}, {keys, values}, size_of(values.dtype));
  }
};

}  // namespace

void add_sorts(const sdk::Registrar& registrar) {
  registrar.add_operation<Sort>();
  registrar.add_operation<ArgSort>();
  registrar.add_operation<SortWithIndices>();
  registrar.add_operation<SortByKey>();
}

}  // namespace gantry::library
