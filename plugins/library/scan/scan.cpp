// scan: running sums, minima and maxima. The chunks are reduced, their totals are scanned, and each
// is then scanned from its own start. That reads the input twice, but no group waits for another
// and floats are added in a fixed order.
#include "scan/scan.hpp"

#include <algorithm>

#include "operations.hpp"

namespace gantry::embedded {
std::string_view scan_cl();
}  // namespace gantry::embedded

namespace gantry::library {
namespace {

Cutting cutting_of_scans(const gantry_device_info& device, const Walk& walk) {
  if (!has_few_cores(device)) {
    return {.uncut = 3, .least = 1, .most = 16, .groups_per_unit = 16};
  }
  constexpr std::uint64_t kMostTiles = 4096;
  const std::uint64_t least = kMostTiles / std::min(walk.group_size(), 64U);
  return {.uncut = least, .least = least, .most = kMostTiles, .groups_per_unit = 1};
}

struct Scan {
  sdk::OperationDescription describe() const {
    using sdk::Option;
    return {.name = "scan",
            .help = "The running sum, minimum or maximum along an axis",
            .operands = {"out", "in"},
            .options = {Combination::option(), support::axis_option("The axis to run along"),
                        Option::boolean("exclusive", false, "Leave out each element's own value"),
                        Option::boolean("flatten", false, "Run through the whole array instead")},
            .works_in_place = true};
  }

  void answer(const sdk::OperationRequest& request, sdk::Answer answer) const {
    const auto [out, in] = operands_of(request, {"out", "in"});
    const sdk::Options& options = request.options;
    const auto combination = Combination::of(options, out, in);
    out.require_shape(in.shape);
    AxisSplit shape = in.split(options.integer("axis"));
    if (options.boolean("flatten")) {
      if (options.integer("axis") != -1) in.refuse("has no axes once flattened: drop 'axis'");
      shape = {0, 1, in.count(), 1};
    }
    if (in.count() == 0) return;
    scan({request, answer, combination}, static_cast<Scanning>(options.boolean("exclusive")), out,
         in, as_real_numbers(shape, in.dtype));
  }
};

}  // namespace

void scan(const Reducer& reducer, Scanning scanning, TypedMemory out, TypedMemory in,
          const AxisSplit& shape) {
  const gantry_device_info& device = reducer.request.device;
  Walk walk = Walk::for_scanning(device, shape, std::max(size_of(in.dtype), size_of(out.dtype)));
  walk.cut(device, cutting_of_scans(device, walk));
  Program program = reducer.program(embedded::scan_cl(), out, in, walk);
  program.define("IS_EXCLUSIVE", scanning == Scanning::Exclusive);
  if (walk.chunks() == 1) {
    return program.define("START", "FROM_NOTHING")
        .launch("scan", walk.range(), {out.memory, in.memory, walk.layout()});
  }

  Walk reading = Walk::for_reading(device, shape, size_of(in.dtype));
  reading.span = walk.span;
  const TypedMemory earlier = reducer.reduce_chunks(in, reading);
  // Adding up a few totals again in each group costs less than a launch.
  const bool are_few = walk.chunks() <= std::max(4 * walk.team, 16U);
  if (!are_few) scan(reducer, Scanning::Exclusive, earlier, earlier, walk.shape_of_chunks());
  program.define("START", are_few ? "FROM_TOTALS" : "FROM_PREFIXES")
      .launch("scan", walk.range(), {out.memory, in.memory, earlier.memory, walk.layout()});
}

void add_scan(const sdk::Registrar& registrar) { registrar.add_operation<Scan>(); }

}  // namespace gantry::library
