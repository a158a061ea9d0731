// A pack of operations for rows of float32. Each answers with launches of OpenCL C, so it runs on
// every backend, and a graph can fuse it with its neighbours.
#include <algorithm>
#include <cstdint>
#include <functional>
#include <gantry/sdk.hpp>
#include <numeric>
#include <span>
#include <string_view>
#include <vector>

namespace {

namespace sdk = gantry::sdk;

constexpr std::string_view kKernels = R"(
kernel void moving_average(global float* out, const global float* in, ulong window) {
  size_t x = get_global_id(0), i = get_global_id(1) * get_global_size(0) + x;
  ulong count = min(window, (ulong)x + 1);
  float sum = 0;
  for (ulong back = 0; back < count; ++back) sum += in[i - back];
  out[i] = sum / count;
}

kernel void find_peaks(global float* peaks, const global float* in, ulong length) {
  size_t row = get_global_id(0);
  float peak = 0;
  for (ulong x = 0; x < length; ++x) peak = fmax(peak, fabs(in[row * length + x]));
  peaks[row] = peak;
}

kernel void divide_rows(global float* out, const global float* in, const global float* peaks) {
  size_t row = get_global_id(1), i = row * get_global_size(0) + get_global_id(0);
  out[i] = peaks[row] == 0 ? 0 : in[i] / peaks[row];
})";

// Operands are numbered from 0, outputs first. Temporaries follow them.
constexpr gantry_plan_argument kOut{.buffer = 0};
constexpr gantry_plan_argument kIn{.buffer = 1};

gantry_plan_argument by_value(const std::uint64_t& value) { return {-1, sizeof value, &value}; }

struct Rows {
  std::uint64_t length;
  std::uint64_t count;
};

// The runtime has checked the options and the number of operands, but not their types or shapes.
Rows rows_of(const sdk::OperationRequest& request) {
  const gantry_operand& out = request.operands[0];
  const gantry_operand& in = request.operands[1];
  const std::span shape(in.shape, in.rank);
  if (shape.empty() || !std::ranges::equal(shape, std::span(out.shape, out.rank))) {
    throw gantry::Error(GANTRY_ERROR_INVALID_ARGUMENT, "'out' and 'in' must be rows of one shape");
  }
  // This status lets another plugin's version of the operation serve.
  if (out.dtype != GANTRY_DTYPE_FLOAT32 || in.dtype != GANTRY_DTYPE_FLOAT32) {
    throw gantry::Error(GANTRY_ERROR_UNSUPPORTED, "it takes only float32");
  }
  return {shape.back(),
          std::accumulate(shape.begin(), shape.end() - 1, std::uint64_t{1}, std::multiplies())};
}

void launch(const sdk::Answer& answer, const char* kernel, std::uint64_t width,
            std::uint64_t height, const std::vector<gantry_plan_argument>& arguments) {
  answer.launch({.language = GANTRY_LANGUAGE_OPENCL_C,
                 .source = sdk::bytes_of(kKernels),
                 .kernel = kernel,
                 .range = {.dimensions = 2, .global = {width, height}},
                 .argument_count = static_cast<std::uint32_t>(arguments.size()),
                 .arguments = arguments.data()});
}

struct MovingAverage {
  static sdk::OperationDescription describe() {
    return {.name = "moving_average",
            .help = "The mean of each element and those just before it in its row",
            .operands = {"out", "in"},
            .options = {sdk::Option::integer("window", 4, 1, 1024, "The most elements in a mean")}};
  }

  static void answer(const sdk::OperationRequest& request, sdk::Answer answer) {
    const auto [length, count] = rows_of(request);
    const std::uint64_t window = request.options.integer("window");
    launch(answer, "moving_average", length, count, {kOut, kIn, by_value(window)});
  }
};

struct NormalizePeak {
  static sdk::OperationDescription describe() {
    return {.name = "normalize_peak",
            .help = "Scales each row so that its largest magnitude is 1",
            .operands = {"out", "in"}};
  }

  static void answer(const sdk::OperationRequest& request, sdk::Answer answer) {
    const auto [length, count] = rows_of(request);
    const gantry_plan_argument peaks{.buffer = answer.temporary(count * sizeof(float))};
    launch(answer, "find_peaks", count, 1, {peaks, kIn, by_value(length)});
    launch(answer, "divide_rows", length, count, {kOut, kIn, peaks});
  }
};

}  // namespace

GANTRY_PLUGIN("signals", "1.0", registrar) {
  registrar.add_operation<MovingAverage>();
  registrar.add_operation<NormalizePeak>();
}
