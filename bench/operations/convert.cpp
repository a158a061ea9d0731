// convert, against a plain loop on the processor and a copy on the GPU.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "gantry/names.hpp"
#include "row.hpp"

namespace gantry::bench::operations {
namespace {

BENCH_VECTORISED void convert_part(float* out, const std::uint16_t* in, std::uint64_t count) {
  for (std::uint64_t i = 0; i < count; ++i) out[i] = static_cast<float>(in[i]) * 0.5F + 1;
}

BENCH_VECTORISED void convert_part(std::uint8_t* __restrict out, const float* in,
                                   std::uint64_t count) {
  for (std::uint64_t i = 0; i < count; ++i) {
    out[i] = static_cast<std::uint8_t>(
        std::clamp(static_cast<int>(std::rint(in[i] * 0.5F + 1)), 0, 255));
  }
}

template <typename Out, typename In>
void convert_loop(Out* out, const In* in, std::uint64_t count) {
  constexpr std::uint64_t kPart = 1U << 16;
  if (count <= kPart) return convert_part(out, in, count);
#pragma omp parallel for
  for (std::uint64_t i = 0; i < count; i += kPart)
    convert_part(out + i, in + i, std::min(kPart, count - i));
}

template <typename Out, typename In>
Row convert_row(std::uint64_t count) {
  const auto loop = [count](const Addresses& at) {
    convert_loop(at.at<Out>(0), at.at<In>(1), count);
  };
  return {"convert",
          fmt::format("{} to {}, {}", name_of(dtype_of<In>()), name_of(dtype_of<Out>()), count),
          [=] {
            return Problem{.operands = {Data::output(dtype_of<Out>(), {count}),
                                        Data::random(dtype_of<In>(), {count}, 0, 600)},
                           .settings = {{"scale", "0.5"}, {"offset", "1"}},
                           .host_peer = host_peer("loop", loop),
                           .cuda_peer = copy_peer(),
                           .reference = loop};
          }};
}

}  // namespace

void add_convert_rows(Rows& rows) {
  for (const std::uint64_t count : {1U << 16, 1U << 25}) {
    rows.push_back(convert_row<float, std::uint16_t>(count));
    rows.push_back(convert_row<std::uint8_t, float>(count));
  }
}

}  // namespace gantry::bench::operations
