// reduce, scan, sort and histogram, against the standard library and CUB.
#include "primitives.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "gantry/names.hpp"
#include "gantry/support/shared_library.hpp"
#include "row.hpp"
#include "source.hpp"

namespace gantry::bench::operations {
namespace {

struct PrimitiveKind {
  Primitive primitive;
  const char* operation;
  const char* label;
  gantry_dtype out;
  gantry_dtype in;
  double lowest;
  double highest;
  std::vector<std::pair<std::string, std::string>> settings;
  std::vector<Shape> shapes;  // [rows, length].
};

Peer cub_peer(PrimitiveCall call) {
  const auto prepare = [call](const Addresses& addresses) mutable -> std::function<void()> {
    const support::SharedLibrary cub(program_folder() + "../lib/libgantry-bench-cub.so",
                                     "the build target gantry-bench-cub");
    decltype(&gantry_cub_plan) make_plan = nullptr;
    decltype(&gantry_cub_queue) queue = nullptr;
    cub.resolve(make_plan, "gantry_cub_plan");
    cub.resolve(queue, "gantry_cub_queue");
    call.operands = addresses.operands.data();
    void* plan = make_plan(&call);
    return [=]() mutable {
      call.operands = addresses.operands.data();
      if (plan == nullptr || !queue(plan, &call, addresses.cuda_stream)) {
        throw std::runtime_error("CUB failed");
      }
    };
  };
  return {"CUB", prepare};
}

Shape output_shape(const PrimitiveKind& kind, const Shape& shape) {
  const std::string_view operation = kind.operation;
  if (operation == "histogram") return {kBins};
  if (operation != "reduce") return shape;
  return {shape[kind.primitive == Primitive::SumColumns ? 1 : 0]};
}

Problem problem_of(const PrimitiveKind& kind, const Shape& shape) {
  const PrimitiveCall call{kind.primitive, static_cast<int>(shape[0]), static_cast<int>(shape[1]),
                           nullptr};
  const auto on_host = [call](const Addresses& addresses) {
    run_on_host({call.primitive, call.rows, call.length, addresses.operands.data()});
  };
  const bool has_cub = kind.primitive != Primitive::SumColumns;
  const bool is_loop = !has_cub || std::string_view(kind.operation) == "histogram";
  const bool rounds = kind.out == GANTRY_DTYPE_FLOAT32 && kind.primitive != Primitive::SortPairs;
  Problem problem{.operands = {Data::output(kind.out, output_shape(kind, shape))},
                  .settings = kind.settings,
                  .host_peer = host_peer(is_loop ? "loop" : "libstdc++", on_host),
                  .cuda_peer = has_cub ? cub_peer(call) : copy_peer(),
                  .tolerance = rounds ? 1e-3 : 0};
  if (!has_cub) problem.reference = on_host;
  const bool has_values = kind.primitive == Primitive::SortPairs;
  if (has_values) problem.operands.push_back(Data::output(GANTRY_DTYPE_UINT32, shape));
  problem.operands.push_back(Data::random(kind.in, shape, kind.lowest, kind.highest));
  if (has_values) problem.operands.push_back(Data::random(GANTRY_DTYPE_UINT32, shape, 0, 0x1p32));
  return problem;
}

std::vector<PrimitiveKind> primitive_kinds() {
  using enum Primitive;
  constexpr auto kU8 = GANTRY_DTYPE_UINT8;
  constexpr auto kU32 = GANTRY_DTYPE_UINT32;
  constexpr auto kF32 = GANTRY_DTYPE_FLOAT32;
  constexpr auto kF64 = GANTRY_DTYPE_FLOAT64;
  const Shape small{1, 1 << 12};
  const Shape medium{1, 1 << 20};
  const Shape large{1, 1 << 26};
  const Shape large_sort{1, 1 << 24};
  const Shape rows{1 << 14, 1000};
  const Shape short_rows{1 << 19, 32};
  // clang-format off
  return {
      {SumFloats, "reduce", "sum", kF32, kF32, -0.9, 1, {}, {small, medium, large, rows, short_rows}},
      {SumBytes, "reduce", "sum", GANTRY_DTYPE_UINT64, kU8, 0, 256, {}, {{1, 1 << 28}}},
      {MaxIntegers, "reduce", "max", kU32, kU32, 0, 0x1p32, {{"combine", "max"}}, {large}},
      {SumColumns, "reduce", "axis 0", kF32, kF32, -1, 1, {{"axis", "0"}}, {{1 << 13, 1 << 13}}},
      {ScanIntegers, "scan", "sum", kU32, kU32, 0, 100, {}, {small, medium, large}},
      {ScanFloats, "scan", "sum", kF32, kF32, -1, 1, {}, {large, rows}},
      {SortIntegers, "sort", "", kU32, kU32, 0, 0x1p32, {},
       {small, {1, 1 << 16}, medium, large_sort, rows, short_rows}},
      {SortDoubles, "sort", "", kF64, kF64, -1, 1, {}, {large_sort}},
      {SortPairs, "sort_by_key", "", kF32, kF32, -1, 1, {}, {large_sort}},
      {CountBytes, "histogram", "", kU32, kU8, 0, 256, {}, {small, medium, {1, 1 << 28}}},
      {CountFloats, "histogram", "", kU32, kF32, -0.01, 0.99, {{"high", "1"}}, {small, medium, large}}};
  // clang-format on
}

}  // namespace

void add_primitive_rows(Rows& rows) {
  for (const PrimitiveKind& kind : primitive_kinds()) {
    for (const Shape& shape : kind.shapes) {
      const std::string size =
          fmt::format("{}{}{} {}{}", kind.label, *kind.label != 0 ? ", " : "", name_of(kind.in),
                      shape[0] == 1 ? "" : fmt::format("{}x", shape[0]), shape[1]);
      rows.push_back({kind.operation, size, [=] { return problem_of(kind, shape); }});
    }
  }
}

}  // namespace gantry::bench::operations
